//! What a merge makes of two changes.

use lessonsmith::merge::{self, Kind, Labels, Merged, Precedents, Sides};
use lessonsmith::tree::{File, RelPath, Tree};

type Listed<'a> = &'a [(&'a str, &'a str)];

pub fn merge_trees([base, ours, theirs]: [&Tree; 3]) -> Merged {
    let labels = Labels {
        base: "lesson B".into(),
        ours: "lesson O".into(),
        theirs: "lesson T".into(),
    };
    merge::trees(
        Sides { base, ours, theirs },
        &labels,
        &mut Precedents::default(),
    )
}

fn tree(files: Listed) -> Tree {
    files
        .iter()
        .map(|(path, text)| (RelPath::known(path), File::new(*text)))
        .collect()
}

fn files(base: Listed, ours: Listed, theirs: Listed) -> Merged {
    merge_trees([base, ours, theirs].map(tree).each_ref())
}

/// The merged text, or `None` at a conflict.
fn text(path: &str, base: &str, ours: &str, theirs: &str) -> Option<String> {
    let merged = files(&[(path, base)], &[(path, ours)], &[(path, theirs)]);
    let text = merged
        .tree
        .get(path)
        .unwrap()
        .blob
        .text()
        .unwrap()
        .to_owned();
    merged.conflicts.is_empty().then_some(text)
}

#[test]
fn touching_changes_merge_only_when_their_order_is_certain() {
    for (base, ours, theirs, expected) in [
        ("a\nb\n", "A\nb\n", "a\nB\n", Some("A\nB\n")),
        ("a\n", "A\n", "a\nb\n", Some("A\nb\n")),
        ("a\nb\n", "a\nB\n", "b\n", Some("B\n")),
        ("a\n", "a\nb\n", "a\nb\n", Some("a\nb\n")),
        (
            "a\r\nb\r\n",
            "A\r\nb\r\n",
            "a\r\nb\r\nc",
            Some("A\r\nb\r\nc"),
        ),
        ("a\n", "a\nb\n", "a\nc\n", None),
        ("a\nb\nc\n", "a\nnew\nb\nc\n", "a\nc\n", None),
        ("a\n", "A", "a\nb\n", None),
        ("a\rb\rc\n", "A\rb\rc\n", "a\rb\rC\n", None),
    ] {
        assert_eq!(
            text("f", base, ours, theirs).as_deref(),
            expected,
            "{base:?} {ours:?} {theirs:?}"
        );
    }
}

#[test]
fn declarations_added_at_one_place_are_all_kept_in_order() {
    let merged = |above: &str, ours: &str, theirs: &str| {
        let [base, ours, theirs] =
            ["", ours, theirs].map(|added| format!("{above}{added}\nfn main() {{}}\n"));
        Some(text("main.rs", &base, &ours, &theirs)?.replace("\nfn main() {}\n", ""))
    };
    assert_eq!(
        merged("mod a;\n", "mod z;\n", "pub mod b;\n").unwrap(),
        "mod a;\npub mod b;\nmod z;\n"
    );
    assert_eq!(
        merged("", "use b::B;\n", "use a::A;\nuse b::B;\n").unwrap(),
        "use a::A;\nuse b::B;\n"
    );
    assert_eq!(
        text(
            "lib.rs",
            "mod a;\n",
            "mod a;\nmod z;\n",
            "mod a;\n\n// More.\nmod b;\n"
        )
        .unwrap(),
        "mod a;\nmod z;\n\n// More.\nmod b;\n"
    );
    assert_eq!(merged("", "mod a;\n", "pub mod a;\n"), None);
    assert_eq!(merged("#[cfg(test)]\n", "mod a;\n", "mod b;\n"), None);
    assert_eq!(merged("", "first();\n", "second();\n"), None);
}

#[test]
fn a_manifest_that_conflicts_as_text_merges_by_key() {
    let manifest = |name: &str, rest: &str| format!("[package]\nname = \"{name}\"\n{rest}");
    let deps = |lines: &str| format!("\n[dependencies]\n{lines}");
    for (base, ours, theirs, expected) in [
        (
            deps(""),
            deps("# Why.\nb = \"1\"\n"),
            deps("a = \"1\"\nc = \"1\"\n"),
            Some(deps("a = \"1\"\n# Why.\nb = \"1\"\nc = \"1\"\n")),
        ),
        (
            String::new(),
            deps("b = \"1\"\n"),
            deps("a = \"1\"\n"),
            Some(deps("a = \"1\"\nb = \"1\"\n")),
        ),
        (
            deps("a = \"1\"\n"),
            deps(""),
            deps("a = \"1\"\nb = \"1\"\n"),
            Some(deps("b = \"1\"\n")),
        ),
        (
            deps("a = { version = \"1\", features = [\"x\"] }\n"),
            deps("a = { version = \"1\", features = [\"x\", \"y\"] }\n"),
            deps("a = { version = \"2\", features = [\"x\", \"z\"] }\n"),
            Some(deps(
                "a = { version = \"2\", features = [\"x\", \"z\", \"y\"] }\n",
            )),
        ),
        (
            String::new(),
            "\n[[bin]]\nname = \"o\"\n".into(),
            "\n[[bin]]\nname = \"t\"\n".into(),
            Some("\n[[bin]]\nname = \"t\"\n\n[[bin]]\nname = \"o\"\n".into()),
        ),
        (
            String::new(),
            "\n[profile.dev]\ndebug = 0\n".into(),
            deps("a = \"1\"\n"),
            Some(deps("a = \"1\"\n\n[profile.dev]\ndebug = 0\n")),
        ),
        (
            deps("a = \"1\"\n"),
            deps("a = \"2\"\n"),
            deps("a = \"3\"\n"),
            None,
        ),
        (deps("a = \"1\"\n"), deps(""), deps("a = \"3\"\n"), None),
        (
            deps(""),
            deps("# A comment with no key.\n"),
            deps("a = \"1\"\n"),
            None,
        ),
    ] {
        for newline in ["\n", "\r\n"] {
            let saved = |name, rest| manifest(name, rest).replace('\n', newline);
            let merged = text(
                "Cargo.toml",
                &saved("one", &base),
                &saved("first", &ours),
                &saved("two", &theirs),
            );
            assert_eq!(
                merged,
                expected.as_ref().map(|rest| saved("two", rest)),
                "{ours}"
            );
        }
    }
}

#[test]
fn files_that_cannot_share_a_path_are_both_kept() {
    let long = "1\n2\n3\n4\n";
    let cases: [(Listed, Listed, Listed, Kind, Listed); 6] = [
        (
            &[("d/f", "\0a")],
            &[("d/f", "\0b")],
            &[("d", "t")],
            Kind::DeletedLater,
            &[("d", "t"), ("d-f_.conflict", "\0b")],
        ),
        (
            &[],
            &[("f", "same\no\n")],
            &[("f", "same\nt\n")],
            Kind::BothAdded,
            &[(
                "f",
                "same\n<<<<<<< lesson O\no\n=======\nt\n>>>>>>> lesson T\n",
            )],
        ),
        (
            &[],
            &[("d", "o")],
            &[("d/f", "t")],
            Kind::Folder,
            &[("d.conflict", "o"), ("d/f", "t")],
        ),
        (
            &[],
            &[("d/f", "o")],
            &[("d", "t")],
            Kind::Folder,
            &[("d.conflict", "t"), ("d/f", "o")],
        ),
        (
            &[("f", long)],
            &[("o", long)],
            &[("t", long)],
            Kind::Renamed(RelPath::known("o")),
            &[("t", long), ("t.conflict", long)],
        ),
        (
            &[("f", "\0a")],
            &[("f", "\0b")],
            &[],
            Kind::DeletedLater,
            &[("f.conflict", "\0b")],
        ),
    ];
    for (base, ours, theirs, kind, expected) in cases {
        let merged = files(base, ours, theirs);
        assert_eq!(merged.tree, tree(expected));
        assert!(
            merged
                .conflicts
                .iter()
                .map(|conflict| &conflict.kind)
                .eq([&kind])
        );
        assert!(merged.conflicts[0].leftover(&merged.tree).is_some());
    }
}

#[test]
fn a_rename_takes_later_changes_with_it() {
    let merged = files(
        &[("f", "1\n2\n3\n")],
        &[("d/g", "1\n2\n3\n")],
        &[("f", "1\n2\n3\n4\n")],
    );
    assert_eq!(
        (merged.tree, merged.conflicts.len()),
        (tree(&[("d/g", "1\n2\n3\n4\n")]), 0)
    );
}

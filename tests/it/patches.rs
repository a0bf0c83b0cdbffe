//! The patch format: what real tools write, and what hands and editors do to it.

use std::fs;

use crate::support::{Files, Project, git, set_executable, snapshot, write};

const CREATE: &str = "diff --git a/a.txt b/a.txt\nnew file mode 100644\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,5 @@\n+one\n+\n+two\n+-- comment\n+\n";
const HEADER: &str = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n";
const EDIT: &str = "@@ -1,5 +1,4 @@\n one\n \n-two\n--- comment\n+три\n \n";
const EDITED: &[u8] = "one\n\nтри\n\n".as_bytes();

fn second(patch: impl AsRef<[u8]>) -> Project {
    let mut project = Project::new("");
    project.patch("first", CREATE).patch("second", patch);
    project
}

/// Asserts that each lesson has the state that git made its patch from.
fn follows_git(steps: &[&dyn Fn(&std::path::Path)]) {
    let mut project = Project::new("");
    let mut states: Vec<Files> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        project.lesson_with(&format!("step-{index}"), step);
        states.push(snapshot(&project.beside("states")));
    }
    for (index, state) in states.iter().enumerate() {
        assert_eq!(&project.state(index + 1), state, "lesson {}", index + 1);
    }
}

#[test]
fn however_a_patch_was_saved_it_gives_the_same_tree() {
    let clean = format!("{HEADER}{EDIT}");
    let crlf = clean.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let stripped = clean.replace("\n \n", "\n\n");
    let variants: [Vec<u8>; 9] = [
        clean.clone().into(),
        crlf.clone().into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        stripped.clone().into(),
        stripped.trim_end().into(),
        format!("A comment on top.\n\n{clean}\n\n").into(),
        clean.replace(" a/", " ").replace(" b/", " ").into(),
    ];
    for (index, patch) in variants.iter().enumerate() {
        assert_eq!(second(patch).state(2)["a.txt"].0, EDITED, "variant {index}");
    }
}

#[test]
fn bytes_are_exact_in_any_encoding_and_line_ending() {
    follows_git(&[
        &|state| {
            write(&state.join("crlf.txt"), "a\r\n\r\nb\r\n");
            write(&state.join("sjis.txt"), b"\x93\xfa\x96\x7b\n\x83\x5c\n");
            write(&state.join("latin1.txt"), b"caf\xe9\n");
            write(&state.join("cr.txt"), "a\rb\r");
            ["gains", "keeps", "loses"]
                .iter()
                .zip(["a", "a", "a\n"])
                .for_each(|(name, text)| write(&state.join(name), text));
        },
        &|state| {
            write(&state.join("crlf.txt"), "a\r\n\r\nc\r\n");
            write(&state.join("sjis.txt"), b"\x93\xfa\x96\x7b\n\x8c\xea\n");
            write(&state.join("latin1.txt"), b"caf\xe9\nth\xe9\n");
            write(&state.join("cr.txt"), "a\rc\r");
            ["gains", "keeps", "loses"]
                .iter()
                .zip(["a\n", "b", "a"])
                .for_each(|(name, text)| write(&state.join(name), text));
        },
    ]);
}

#[test]
fn names_renames_modes_and_binaries_follow_git() {
    let lines: String = (0..30).map(|number| format!("line {number}\n")).collect();
    let picture: Vec<u8> = b"\x89PNG\r\n\x1a\n\0"
        .iter()
        .copied()
        .chain((0..5000u32).map(|n| ((n * n) >> 3) as u8))
        .collect();
    follows_git(&[
        &|state| {
            [
                "a b.txt",
                "日本語.txt",
                "x b/y.txt",
                "becomes-folder",
                "run.sh",
            ]
            .iter()
            .for_each(|name| write(&state.join(name), name));
            write(&state.join("old.rs"), &lines);
            write(&state.join("logo.png"), &picture);
        },
        &|state| {
            fs::remove_file(state.join("old.rs")).unwrap();
            write(
                &state.join("src/new name.rs"),
                lines.replace("line 7", "seven"),
            );
            set_executable(&state.join("run.sh"), true);
            set_executable(&state.join("x b/y.txt"), true);
            write(&state.join("empty ü"), "");
            fs::remove_file(state.join("becomes-folder")).unwrap();
            write(&state.join("becomes-folder/inside"), "new\n");
            // Git stores this change as a delta.
            write(&state.join("logo.png"), [&picture[..], b"more"].concat());
        },
        &|state| {
            fs::remove_dir_all(state.join("becomes-folder")).unwrap();
            write(&state.join("becomes-folder"), "a file again\n");
            ["logo.png", "empty ü", "a b.txt"]
                .iter()
                .for_each(|name| fs::remove_file(state.join(name)).unwrap());
        },
    ]);
}

#[test]
fn copies_and_swaps_read_the_old_tree() {
    let rename = |from, to| {
        format!(
            "diff --git a/{from} b/{to}\nsimilarity index 100%\nrename from {from}\nrename to {to}\n"
        )
    };
    let mut project = second(format!(
        "{HEADER}{EDIT}diff --git a/a.txt b/b.txt\nsimilarity index 100%\ncopy from a.txt\ncopy to b.txt\n"
    ));
    project.patch("swap", rename("a.txt", "b.txt") + &rename("b.txt", "a.txt"));
    let (first, swapped) = (project.state(1), project.state(3));
    assert_eq!(swapped["a.txt"], first["a.txt"]);
    assert_eq!(swapped["b.txt"].0, EDITED);
}

#[test]
fn mail_of_several_commits_applies_in_turn() {
    let mut source = Project::new("");
    source
        .lesson("one", &[("a.txt", "1\n- \n")])
        .lesson("two", &[("a.txt", "2\n"), ("b.txt", "b\n")]);
    let states = source.beside("states");
    git(&states, &["mv", "b.txt", "c.txt"]);
    git(
        &states,
        &[
            "commit",
            "-qm",
            "Rename\n\n- a list\n+++ not a header\n--- nor this",
        ],
    );
    let mut project = Project::new("");
    project.patch("all", git(&states, &["format-patch", "--root", "--stdout"]));
    assert_eq!(project.state(1), snapshot(&states));
}

#[test]
fn plain_diffs_apply() {
    let date = "\t2024-05-01 10:00:00.000000000 +0200\n";
    let recursive = format!(
        "diff -ruN old/a.txt new/a.txt\n--- old/a.txt{date}+++ new/a.txt{date}{EDIT}\
         diff -ruN old/src/n.rs new/src/n.rs\n--- old/src/n.rs\t1970-01-01 01:00:00.000000000 +0100\n+++ new/src/n.rs{date}@@ -0,0 +1 @@\n+n\n"
    );
    let mut project = second(recursive);
    project.patch(
        "orig",
        format!("--- src/n.rs.orig{date}+++ src/n.rs{date}@@ -1 +1 @@\n-n\n+m\n"),
    );
    let state = project.state(3);
    assert_eq!(
        (&state["a.txt"].0[..], &state["src/n.rs"].0[..]),
        (EDITED, &b"m\n"[..])
    );
}

#[test]
fn nothing_in_a_hand_edited_patch_is_dropped() {
    let hunk = |text: &str| format!("{HEADER}{text}");
    let cases = [
        (hunk("@@ -1,1 +1,2 @@\n one\n+added\n+by hand\n"), ":7:1", "past the end of its hunk"),
        (hunk("@@ -1,3 +1,4 @@\n one\n+added\n+by hand\n \n two\n"), ":9:1", "more lines than its header says"),
        (hunk("@@ -1 +1 @@\n-one\n+1\nsome words\n@@ -3 +3 @@\n-two\n+2\n"), ":7:1", "not part of a hunk"),
        (hunk("@@ -1,2 +1,4 @@\n one\n+added\n"), ":4:1", "ends before this hunk does"),
        (hunk("@@ -3 +3 @@\n-two\n+2\n@@ -1 +1 @@\n-one\n+1\n"), ":7:1", "overlaps"),
        (hunk("@@ -1 +1 @@\n-one\n+1\n\\ No newline at end of file\n"), ":4:1", "join two lines"),
        (hunk(""), ":3:1", "no hunk follows"),
        ("@@ -1 +1 @@\n-one\n+1\n".into(), ":1:1", "no usable file header"),
        ("fn main() {}\n".into(), ":1:1", "not a patch"),
        ("Only in new: b.txt\n".into(), ":1:1", "diff -ruN"),
        ("diff --git a/b b/b\nnew file mode 100644\nindex 0000000..1234567\n".into(), ":1:1", "missing"),
        (CREATE.into(), ":1:1", "already exists"),
        (CREATE.replace("a.txt", "a.txt/inside"), ":1:1", "a file and a folder"),
        (hunk(EDIT).replace("a.txt", "b.txt"), ":1:1", "does not have"),
        (hunk(EDIT).replace("+++ b/a", "+++ b/b"), ":3:1", "disagrees"),
        ("diff --git a/a.txt b/a.txt\ndeleted file mode 100644\n--- a/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n".into(), ":1:1", "more in it"),
    ];
    for (patch, place, message) in cases {
        second(patch).refuses(&[
            "lesson 2 (second)",
            &format!("lessons/02-second/changes.patch{place}"),
            message,
            "help:",
        ]);
    }
}

#[test]
fn a_binary_needs_its_data_and_its_own_old_version() {
    let mut project = Project::new("");
    project
        .lesson("one", &[("logo.png", "\0one")])
        .lesson("two", &[("logo.png", "\0two")])
        .lesson("three", &[("logo.png", "\0three")]);
    let good = project.read("lessons/02-two/changes.patch");
    project.write(
        "lessons/02-two/changes.patch",
        git(&project.beside("states"), &["diff", "HEAD~2", "HEAD~1"]),
    );
    project.refuses(&["lesson 2 (two)", "--binary"]);
    project.write(
        "lessons/02-two/changes.patch",
        good.replacen("literal 4", "literal 5", 1),
    );
    project.refuses(&["lesson 2 (two)", "damaged"]);
    project.write("lessons/02-two/changes.patch", "");
    project.refuses(&["lesson 3 (three)", "another version"]);
}

#[test]
fn a_stale_hunk_is_never_moved() {
    let body = "    let a = 1;\n    let b = 2;\n    run(a, b);\n";
    let mut project = Project::new("");
    project.lesson(
        "one",
        &[(
            "m.rs",
            &format!(
                "fn first() {{\n{}}}\nfn second() {{\n{body}}}\n",
                body.replace("= 2", "= 3")
            ),
        )],
    );
    let hunk = "--- a/m.rs\n+++ b/m.rs\n@@ -2,3 +2,3 @@ fn first() {\n     let a = 1;\n-    let b = 2;\n+    let b = 4;\n     run(a, b);\n";
    project.patch("two", hunk);
    project.refuses(&[
        "changes.patch:5:1",
        "-    let b = 2;",
        "`    let b = 3;`",
        "line 7",
        "refresh",
    ]);
}

#[test]
fn a_patch_cannot_reach_outside_its_lesson() {
    let project = Project::new("");
    let outside = project.beside("outside").display().to_string();
    let cases = [
        (CREATE.replace("a.txt", "../../../outside"), "`..`"),
        (
            format!("--- /dev/null\n+++ {outside}\n@@ -0,0 +1 @@\n+x\n"),
            "the path",
        ),
        (CREATE.replace("a.txt", ".git/hooks/x"), "`.git`"),
        (CREATE.replace("a.txt", "sub/.GIT/config"), "`.git`"),
        (CREATE.replace("a.txt", "..\\outside"), "backslash"),
        (CREATE.replace("100644", "120000"), "symbolic link"),
        (CREATE.replace("100644", "160000"), "submodule"),
    ];
    for (patch, message) in cases {
        project
            .write("lessons/01-one/changes.patch", patch)
            .refuses(&["changes.patch:", message]);
        assert!(!project.beside("outside").exists());
    }
}

#[test]
fn list_and_diff_show_the_series() {
    let mut project = Project::new("");
    project
        .lesson("start", &[("a.rs", "fn a() {\n}\n")])
        .with("lesson.toml", "title = \"The start\"");
    project
        .lesson("next-step", &[("a.rs", "fn a() {\n}\n\nfn b() {\n}\n")])
        .lesson("last", &[("a.rs", "fn b() {\n}\n")]);
    let list = "  1  start         1 file     +2    -0  The start\n  2  next-step     1 file     +3    -0  Next step\n  3  last          1 file     +0    -3  Last\n";
    assert_eq!(project.run(&["list"]).ok().stdout, list);
    let header = "diff --git a/a.rs b/a.rs\n--- a/a.rs\n+++ b/a.rs\n";
    for name in ["2", "next-step", "lesson-02"] {
        assert_eq!(
            project.run(&["diff", name]).ok().stdout,
            format!("{header}@@ -1,2 +1,5 @@\n fn a() {{\n }}\n+\n+fn b() {{\n+}}\n")
        );
    }
    assert_eq!(
        project.run(&["diff", "1", "3"]).ok().stdout,
        format!("{header}@@ -1,2 +1,2 @@\n-fn a() {{\n+fn b() {{\n }}\n")
    );
    project
        .run(&["diff", "nxt-step"])
        .refused(&["did you mean `next-step`?"]);
    project
        .run(&["diff", "4"])
        .refused(&["the course has 3 lessons"]);
}

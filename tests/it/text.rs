//! lesson.md: text that cannot drift from the code.

use std::collections::BTreeMap;

use fastrand::Rng;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::properties::cases;
use crate::support::{CRATE, PREVIEW, Project, assert_has};

const FIRST: &str = "use std::fmt;\n\n/// Greets.\n#[inline]\nfn greet() {\n    println!(\"{{}} ${{ matrix.os }}\");\n}\n\nstruct Id;\n\nimpl Id {\n    fn new() -> Self {\n        Id\n    }\n}\n";

fn course(text: &str) -> Project {
    let mut project = Project::new("");
    project.lesson("start", &[("src/main.rs", FIRST)]);
    project
        .lesson(
            "next",
            &[
                ("src/main.rs", &format!("{FIRST}\nfn later() {{}}\n")),
                ("notes.md", "```\nfenced\n```\n"),
            ],
        )
        .with("lesson.md", text);
    project
}

fn page(project: &Project, number: usize) -> String {
    project.run(PREVIEW).ok();
    project.read(&format!("dist/lesson-{number:02}/README.md"))
}

/// The info string and content of each fenced block, with the paragraph before it.
fn blocks(markdown: &str) -> Vec<(String, String, String)> {
    let (mut found, mut caption) = (Vec::new(), "");
    let mut events = Parser::new(markdown).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Paragraph) => caption = &markdown[range],
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let text = events.by_ref().map_while(|(event, _)| {
                    if let Event::Text(text) = event {
                        Some(text.into_string())
                    } else {
                        None
                    }
                });
                found.push((
                    caption.trim().to_owned(),
                    info.into_string(),
                    text.collect(),
                ));
            }
            _ => {}
        }
    }
    found
}

#[test]
fn code_is_quoted_by_item_or_by_text() {
    let calls = [
        "item=\"greet\"",
        "item=\"Id::new\"",
        "item=\"new\"",
        "item=\"impl Id\"",
        "from=\"fn greet\", to=\"matrix\"",
        "through=\"greet\"",
        "item=\"Id\", through=\"impl<T> Id<T>\"",
    ];
    let text: String = calls
        .map(|call| format!("{{{{ code(path=\"src/main.rs\", {call}) }}}}\n\n"))
        .concat();
    let blocks = blocks(&page(&course(&text), 2));
    let lines: Vec<&str> = FIRST.split_inclusive('\n').collect();
    for (block, range) in blocks
        .iter()
        .zip([2..7, 11..14, 11..14, 10..15, 4..6, 0..7, 8..15])
    {
        let caption = format!("`src/main.rs`, lines {} to {}:", range.start + 1, range.end);
        assert_eq!(block, &(caption, "rust".to_owned(), lines[range].concat()));
    }
    assert_eq!(blocks.len(), 9);
}

#[test]
fn code_and_heading_ids_in_the_text_are_literal() {
    let text = "## Setup {#setup}\n\nUse `{{ x }}` and [go up](#setup).{# a comment #}\n\n```sh\necho ${#arr[@]} {% if %}\n```";
    assert_has(
        &page(&course(text), 2),
        &[&text.replace("{# a comment #}", "")],
    );
}

#[test]
fn what_the_text_does_not_show_is_appended() {
    let project = course(
        "- A list item:\n\n  {{ diff(path=\"src/main.rs\") }}\n\nAs in {{ lesson(slug=\"start\") }}.",
    );
    let page = page(&project, 2);
    let (text, appendix) = page.split_once("## Other changes").unwrap();
    assert_has(
        text,
        &[
            "  At the end of `src/main.rs`, after an empty line, add:\n",
            "  fn later() {}\n",
            "[lesson 1 (Start)](../lesson-01/README.md)",
        ],
    );
    assert_eq!(
        blocks(appendix),
        [(
            "Create `notes.md`:".into(),
            "markdown".into(),
            "```\nfenced\n```\n".into()
        )]
    );
    assert!(
        !self::page(
            &course("{{ diff(path=\"src/main.rs\") }}\n\n{{ code(path=\"notes.md\") }}"),
            2
        )
        .contains("Other changes")
    );
}

#[test]
fn what_no_one_types_gets_one_line() {
    let mut project = Project::new("[[include]]\nfrom = \"data\"\nsince = \"next\"");
    project.write("data/a.txt", "included text\n");
    project.lesson("start", &[("old.rs", "same\n"), ("gone.rs", "gone\n")]);
    project.lesson_with("next", |state| {
        std::fs::rename(state.join("old.rs"), state.join("new.rs")).unwrap();
        std::fs::remove_file(state.join("gone.rs")).unwrap();
        crate::support::write(&state.join("Cargo.lock"), "locked text\n");
        crate::support::write(&state.join("logo.png"), "\0");
    });
    let page = page(&project, 2);
    assert_has(
        &page,
        &[
            "Delete `gone.rs`.",
            "Rename `old.rs` to `new.rs`.",
            "`Cargo.lock` is new.",
            "`logo.png` is new.",
            "`data/a.txt` is new.",
        ],
    );
    assert_eq!(blocks(&page), []);
}

#[test]
fn a_dead_reference_or_link_is_an_error_at_its_line() {
    let cases = [
        (
            "{{ code(path=\"src/main.rs\", item=\"great\") }}",
            "did you mean `greet`?",
        ),
        (
            "{{ code(path=\"src/mian.rs\") }}",
            "did you mean `src/main.rs`?",
        ),
        (
            "{{ code(path=\"src/main.rs\", from=\"absent\") }}",
            "no line of src/main.rs has `absent`",
        ),
        (
            "{{ code(path=\"src/main.rs\", from=\"Id\") }}",
            "several lines",
        ),
        (
            "{{ code(path=\"src/main.rs\", iten=\"greet\") }}",
            "did you mean `item`?",
        ),
        (
            "{{ code(path=\"notes.md\", item=\"a\") }}",
            "only in Rust files",
        ),
        (
            "{{ diff(path=\"src/main.rs\", item=\"greet\") }}",
            "no change",
        ),
        ("{{ output(check=\"second\") }}", "never runs"),
        ("{{ diff() }}", "needs `path`"),
        ("{{ dif(path=\"notes.md\") }}", "dif"),
        ("{{ output(check=\"demo\") }}", "no check `demo`"),
        ("{{ lesson(slug=\"strat\") }}", "did you mean `start`?"),
        ("{{ vars.absent }}", "absent"),
        ("[a](src/lib.rs)", "there is no lesson-02/src/lib.rs"),
        ("![a](absent.png)", "is dead"),
        ("<img src=\"absent.png\">", "is dead"),
        ("[a](#absent)", "no such heading"),
        ("[a](../lesson-01/README.md#absent)", "no such heading"),
        ("[a](../../outside)", "leaves the series"),
        ("[a][absent]", "not defined"),
    ];
    let mut project = course("");
    let checks = ["first", "second"]
        .map(|name| format!("[[check]]\nname = \"{name}\"\nrun = \"x\"\nfails = \"y\"\n"));
    project.with("lesson.toml", checks.concat());
    for (line, message) in cases {
        project
            .with("lesson.md", format!("Zażółć `{{{{`\n\n{line}\n"))
            .refuses(&["lesson 2 (next)", "lessons/02-next/lesson.md:3:", message]);
    }
}

#[test]
fn renaming_a_quoted_function_in_an_early_lesson_fails_the_later_text() {
    let project = course("Recall:\n\n{{ code(path=\"src/main.rs\", item=\"greet\") }}\n");
    project.run(PREVIEW).ok();
    let patch = project
        .read("lessons/01-start/changes.patch")
        .replace("fn greet", "fn welcome");
    project
        .write("lessons/01-start/changes.patch", patch)
        .refuses(&["02-next/lesson.md:3:", "no item `greet`"]);
}

#[test]
fn pictures_are_delivered_and_live_links_pass() {
    let mut project = course(
        "![a](<img/a b.svg>) [b](src/) [c](../lesson-01/README.md#changes) [d](https://example.invalid/x) grid[x][y] <img src=\"img/a&#32;b.svg\">",
    );
    project.with("img/a b.svg", "<svg/>");
    assert_eq!(project.state(2)["img/a b.svg"].0, b"<svg/>");
}

#[test]
fn quoted_output_follows_the_program() {
    let mut project =
        Project::new("[[check]]\nname = \"demo\"\nrun = \"cargo run\"\nmask = ['pid (\\d+)']");
    let main =
        "fn main() { eprintln!(\"done\"); println!(\"hello, pid {}\", std::process::id()); }\n";
    project
        .lesson("one", &[("Cargo.toml", CRATE), ("src/main.rs", main)])
        .with("lesson.md", "{{ output(check=\"demo\") }}");
    for word in ["hello", "goodbye"] {
        let patch = project
            .read("lessons/01-one/changes.patch")
            .replace("hello", word);
        project.with("changes.patch", patch).run(&["build"]).ok();
        assert_eq!(
            blocks(&project.read("dist/lesson-01/README.md"))[0].2,
            format!("$ cargo run\n{word}, pid […]\ndone\n")
        );
    }
}

#[test]
fn an_exercise_must_compile_and_fail() {
    let test = "#[test]\nfn doubles() { assert_eq!(demo::double(2), 4); }\n#[test]\nfn holds() { demo::double(0); }\n";
    let mut project = Project::new("");
    project.lesson(
        "one",
        &[
            ("Cargo.toml", CRATE),
            ("src/lib.rs", "\n"),
            ("kept.txt", "old\n"),
        ],
    );
    let solution = "pub fn double(n: u8) -> u8 { n * 2 }\n";
    project
        .lesson(
            "two",
            &[
                ("src/lib.rs", solution),
                ("tests/t.rs", test),
                ("kept.txt", "new\n"),
            ],
        )
        .with("lesson.toml", "exercise = [\"tests/\"]");
    assert_has(
        &project.run(&["build"]).exits(1).stderr,
        &["the exercise of lesson 2 (two): the check `build`", "E0425"],
    );
    project.with("starter/src/lib.rs", solution);
    assert_has(
        &project.run(&["build"]).exits(1).stderr,
        &["the exercise of lesson 2", "succeeded, but it must fail"],
    );
    project
        .with("exercise.md", "Write [`double`](src/lib.rs).")
        .with("starter/src/lib.rs", solution.replace("* 2", ""))
        .run(&["build"])
        .ok();
    let page = project.read("dist/exercises/lesson-02/README.md");
    assert_has(
        &page,
        &[
            "Write [`double`]",
            "- `doubles`\n",
            "(../../lesson-02/README.md)",
        ],
    );
    assert!(!page.contains("`holds`"));
    assert_eq!(project.read("dist/exercises/lesson-02/kept.txt"), "old\n");
    assert_has(
        &project.read("dist/lesson-02/README.md"),
        &["(../exercises/lesson-02/README.md)"],
    );
    project
        .with("lesson.toml", "exercise = [\"test\"]")
        .refuses(&["lesson.toml:1:13", "does not have"]);
}

#[test]
fn every_word_of_a_page_comes_from_a_template() {
    let mut project = Project::new("[[check]]\nname = \"тест\"\nskip = \"нет\"");
    project
        .lesson("а", &[("ф", "я\n"), ("д", "\0")])
        .lesson("б", &[("ф", "ю"), ("н", "ы\n")]);
    project.with("lesson.md", "{{ diff(path=\"ф\") }}\n\n{{ code(path=\"ф\") }}\n\n{{ output(check=\"тест\") }}\n\n{{ lesson(slug=\"а\") }}");
    project.run(&["templates", "--all"]).ok();
    // Stands in for a translator: every word outside Tera's tags becomes a Cyrillic letter.
    let words = regex::Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}|\]\([^)]*\)|([A-Za-z0-9]+)").unwrap();
    for (name, _) in lessonsmith::assemble::templates::BUILT_IN {
        let path = format!("templates/{name}");
        let template = project.read(&path);
        project.write(
            &path,
            &*words.replace_all(&template, |found: &regex::Captures| {
                found.get(1).map_or(&found[0], |_| "ж").to_owned()
            }),
        );
    }
    project.run(PREVIEW).ok();
    let code = regex::Regex::new(r"\]\([^)]*\)|```.*|`not_run`|Demo").unwrap();
    for page in [
        "README.md",
        "lesson-01/README.md",
        "lesson-02/README.md",
        "lesson-02/DELIVERY.md",
    ] {
        let page = project.read(&format!("dist/{page}"));
        assert!(
            !code
                .replace_all(&page, "")
                .contains(|c: char| c.is_ascii_alphabetic()),
            "{page}"
        );
    }
}

/// Does to `files` what a page's captions and blocks tell a learner to do.
fn type_in(page: &str, files: &mut BTreeMap<String, Vec<String>>) {
    let caption = regex::Regex::new(r"^[A-Za-z ]+`(.+?)`(?:, from line (\d+))?").unwrap();
    for (said, _, block) in blocks(page) {
        let found = caption.captures(&said).unwrap();
        let lines = files.entry(found[1].to_owned()).or_default();
        let Some(mut at) = found
            .get(2)
            .map(|line| line.as_str().parse::<usize>().unwrap() - 1)
        else {
            lines.retain(|_| said.starts_with("At the end"));
            lines.extend(said.contains("after an empty line").then(String::new));
            lines.extend(block.lines().map(str::to_owned));
            continue;
        };
        for (mark, text) in block.lines().map(|line| line.split_at(1)) {
            match mark {
                "+" => lines.insert(at, text.to_owned()),
                "-" => assert_eq!(lines.remove(at), text, "{page}"),
                _ => assert_eq!(lines[at], text, "{page}"),
            }
            at += usize::from(mark != "-");
        }
    }
}

#[test]
fn typing_in_the_pieces_in_any_order_gives_the_lesson() {
    for seed in cases(3) {
        let mut rng = Rng::with_seed(seed);
        let (mut project, mut items, mut states) =
            (Project::new(""), Vec::<(String, u16)>::new(), Vec::new());
        for step in 0..12 {
            items.retain(|_| rng.u8(..8) > 0);
            let mut changed = Vec::new();
            for (name, value) in items.iter_mut().filter(|_| rng.u8(..3) == 0) {
                *value += 1;
                changed.push(name.clone());
            }
            for new in 0..rng.usize(1..4) {
                changed.push(format!("f{step}_{new}"));
                items.insert(rng.usize(..=items.len()), (format!("f{step}_{new}"), 0));
            }
            let state = items
                .iter()
                .map(|(name, value)| format!("fn {name}() {{\n    {name}({value});\n}}\n"))
                .collect::<Vec<_>>()
                .join("\n");
            rng.shuffle(&mut changed);
            let text: String = changed
                .iter()
                .skip(rng.usize(..2))
                .map(|name| format!("{{{{ diff(path=\"a.rs\", item=\"{name}\") }}}}\n\n"))
                .collect();
            project
                .lesson(&format!("step-{step}"), &[("a.rs", &state)])
                .with("lesson.md", text);
            states.push(state);
        }
        project.run(PREVIEW).ok();
        let mut files = BTreeMap::new();
        for (state, number) in states.iter().zip(1..) {
            type_in(
                &project.read(&format!("dist/lesson-{number:02}/README.md")),
                &mut files,
            );
            assert_eq!(
                files["a.rs"].join("\n") + "\n",
                *state,
                "seed {seed}, lesson {number}"
            );
        }
    }
}

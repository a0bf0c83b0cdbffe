//! A lesson's changes, its file browser, and each line's lesson.

use std::collections::BTreeMap;
use std::fs;

use super::BUILD;
use super::html::{Element, assert_sound, page};
use crate::properties::cases;
use crate::support::{Project, assert_has, snapshot, write};

/// Each line of a file's page, with the lesson that its link leads to.
fn origins(file: &Element) -> Vec<(usize, String)> {
    let mut lines = Vec::new();
    for run in file.all(".listing div") {
        let lesson = run.all("a")[0].get("href")["../lesson-".len()..][..2]
            .parse()
            .unwrap();
        assert_eq!(run.get("style"), format!("--by:'{lesson}'"));
        lines.extend(
            run.texts("span")
                .iter()
                .map(|line| (lesson, line.to_string())),
        );
    }
    lines
}

#[test]
fn every_line_of_every_state_links_to_the_lesson_that_wrote_it() {
    for seed in cases(3) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut project = Project::new("");
        let mut files: BTreeMap<String, Vec<(usize, String)>> = BTreeMap::new();
        let mut states = Vec::new();
        for lesson in 1..=7 {
            let name = format!("f{}.rs", rng.u8(..4));
            let before = files.clone();
            let mut lines = files.remove(&name).unwrap_or_default();
            let new_line =
                |rng: &mut fastrand::Rng| (lesson, format!("let é{} = \"<&>\";", rng.u64(..)));
            while lines.len() < 12 {
                lines.push(new_line(&mut rng));
            }
            for _ in 0..rng.u8(..3) {
                let at = rng.usize(..lines.len());
                let added: Vec<_> = (0..rng.u8(..2)).map(|_| new_line(&mut rng)).collect();
                lines.splice(at..at + rng.usize(..2), added);
            }
            match rng.u8(..5) {
                0 => {}
                1 => drop(files.insert(format!("moved{lesson}/{name}.rs"), lines)),
                _ => drop(files.insert(name, lines)),
            }
            project.lesson_with(&format!("step{lesson}"), |state| {
                before
                    .keys()
                    .for_each(|path| fs::remove_file(state.join(path)).unwrap());
                for (path, lines) in &files {
                    let text: String = lines
                        .iter()
                        .map(|(_, line)| format!("{line}\r\n"))
                        .collect();
                    write(&state.join(path), text);
                }
            });
            states.push(files.clone());
        }
        project.run(BUILD).ok();
        assert_sound(&project);
        for (state, lesson) in states.iter().zip(1..) {
            let browser = page(&project, &format!("lesson-0{lesson}/files.html"));
            let links = browser.all(".browser a");
            let links = links.iter().filter(|link| link.text.contains(".rs"));
            let shown: BTreeMap<_, _> = (links.map(|link| page(&project, link.get("href"))))
                .map(|file| (file.texts("h1")[0].to_owned(), origins(&file)))
                .collect();
            assert_eq!(shown, *state, "seed {seed}, lesson {lesson}");

            let written = state.values().flatten().filter(|(by, _)| *by == lesson);
            let written: Vec<_> = written.map(|(_, line)| line).collect();
            let changes = page(&project, &format!("lesson-0{lesson}/changes.html"));
            assert_eq!(
                changes.texts(".diff ins"),
                written,
                "seed {seed}, lesson {lesson}"
            );
        }
    }
}

#[test]
fn changes_mark_words_and_fold_what_no_one_types() {
    let mut project = Project::new("");
    let code = |line| {
        format!(
            "{}fn main() {{\n    a();\n    b();\n    c();\n    {line}\n}}\n",
            "\n".repeat(5)
        )
    };
    project.lesson(
        "one",
        &[
            ("main.rs", &code("greet(\"świat\", 1);")),
            ("Cargo.lock", "1\n"),
            ("old.rs", "gone\n"),
        ],
    );
    project.lesson_with("two", |state| {
        write(
            &state.join("main.rs"),
            code("unrelated;\n    greet(\"światło\", 1);"),
        );
        write(&state.join("Cargo.lock"), "2\n");
        write(&state.join("blob.html"), "<\0s\0");
        write(&state.join("huge.txt"), "\n".repeat(20_001));
        write(&state.join("latin.txt"), b"caf\xe9\ra\n");
        write(&state.join("empty"), "");
        fs::remove_file(state.join("old.rs")).unwrap();
    });
    project.patch("three", "");
    project.run(BUILD).ok();
    assert_sound(&project);

    let changes = page(&project, "lesson-02/changes.html");
    let all = changes.all(".change");
    let of = |path| {
        *all.iter()
            .find(|change| change.texts("code")[0] == path)
            .unwrap()
    };
    let is_open = |path| of(path).attributes.contains_key("open");
    assert_eq!(
        ["main.rs", "Cargo.lock", "old.rs"].map(is_open),
        [true, false, false]
    );
    assert_eq!(of("main.rs").texts("mark"), ["świat", "światło"]);
    assert_eq!(of("main.rs").texts(".gap"), ["fn main()"]);
    assert_eq!(
        of("main.rs").all("pre")[0].get("style"),
        "counter-reset:old 6 new 6"
    );
    assert_eq!(of("Cargo.lock").texts(".diff ins"), ["2"]);
    assert_eq!(of("latin.txt").texts(".diff ins"), ["caf\u{fffd}␍a"]);
    let browser = page(&project, "lesson-03/files.html");
    for (name, why) in [
        ("blob", "not text"),
        ("huge", "too large"),
        ("empty", "is empty"),
    ] {
        assert_has(
            &page(&project, browser.link(name)).text,
            &[why, "lessons 2 to 3"],
        );
    }
    assert_has(
        &page(&project, "lesson-03/changes.html").text,
        &["changes no files"],
    );
}

#[test]
fn a_lesson_costs_the_same_however_many_files_and_lessons_there_are() {
    let last_lesson_size = |files: usize, lessons: usize| {
        let mut project = Project::new("[[include]]\nfrom = \"data\"\nto = \"data\"\n");
        for file in 0..files {
            project.write(
                &format!("data/{}/{file}.txt", file % 7),
                format!("{file}\n"),
            );
        }
        for lesson in 0..lessons {
            project.patch(&format!("step{}", 100 + lesson), "");
        }
        project.run(BUILD).ok();
        let browser = page(&project, &format!("lesson-{lessons}/files.html"));
        assert_eq!(browser.link("The same files"), "../lesson-01/files.html");
        let pages = snapshot(&project.path(&format!("dist/reader/lesson-{lessons}")));
        pages.values().map(|(bytes, _)| bytes.len()).sum::<usize>()
    };
    assert_eq!(last_lesson_size(35, 22), last_lesson_size(70, 33));
}

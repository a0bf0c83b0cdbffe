//! `identify`, with only a zip and a learner's folder.

use std::fs;

use serde_json::json;

use crate::properties::cases;
use crate::support::{PREVIEW, Project, Run, assert_has, snapshot, write};

fn lines(name: &str, count: usize) -> String {
    (0..count).map(|line| format!("{name} {line}\n")).collect()
}

/// Lesson 4 changes no code. The store of lesson 5 is larger than everything else together.
fn course() -> Project {
    let mut project = Project::new("[[check]]\nname = 'test'\nrun = 'true'\n");
    let (server, store) = ("src/server", "src/store");
    project.lesson(
        "start",
        &[("main", &lines("main", 5)), (server, &lines("server", 5))],
    );
    project.lesson(
        "store",
        &[(server, &lines("server", 10)), (store, &lines("store", 10))],
    );
    project.lesson(
        "tests",
        &[(server, &lines("server", 15)), ("tests/all", "test\n")],
    );
    project
        .with("lesson.toml", "exercise = ['tests/']")
        .patch("pause", "");
    project.lesson(
        "grow",
        &[
            ("main", &lines("main", 6)),
            (server, &lines("server", 16)),
            (store, &lines("store", 200)),
        ],
    );
    project.run(PREVIEW).ok();
    project
}

/// Starts the learner's folder anew from a delivered one.
fn copy(project: &Project, folder: &str) {
    let _ = fs::remove_dir_all(project.beside("mine"));
    for (path, (bytes, _)) in snapshot(&project.path("dist").join(folder)) {
        write(&project.beside("mine").join(path), bytes);
    }
}

/// Runs where there is no course.
fn identify(project: &Project, more: &[&str]) -> Run {
    let mut command = project.command(&["identify", "mine", "--archive", "course/dist/demo.zip"]);
    command
        .args(more)
        .current_dir(project.beside(""))
        .output()
        .unwrap()
        .into()
}

#[test]
fn it_names_the_lesson_the_edits_and_the_files_of_other_lessons() {
    let project = course();
    let mine = |path: &str| project.beside("mine").join(path);
    copy(&project, "lesson-03");
    write(&mine("src/store"), lines("store", 200));
    write(
        &mine("main"),
        lines("main", 5)
            .replace("main 4", "my own")
            .replace('\n', "\r\n"),
    );
    fs::remove_file(mine("SHA256SUMS")).unwrap();
    for own in [
        "notes.txt",
        "node_modules/a/b",
        "target/debug/a",
        ".DS_Store",
    ] {
        write(&mine(own), "mine");
    }
    let run = identify(&project, &[]);
    let (report, diff) = run.ok().stdout.split_once("\ndiff ").unwrap();
    assert_eq!(
        report,
        "This folder is closest to lesson 3: Tests\n4 files are the same as in lesson-03/.\n\n\
         From another lesson:\n  src/store is from lesson 5\n\nEdited:\n  main\n\n\
         In no lesson:\n  node_modules/\n  notes.txt\n"
    );
    assert!(diff.ends_with(" main 3\n-main 4\n+my own\n"), "{diff}");

    // Another lesson's file is compared with that lesson's, even after an edit.
    write(&mine("src/store"), lines("store", 199));
    fs::remove_file(mine("main")).unwrap();
    let found = identify(&project, &["--json"]).ok().json();
    assert_eq!(
        found["files"][0],
        json!({"path": "main", "state": "missing"})
    );
    assert_eq!(
        (&found["number"], &found["files"][1]["from"]),
        (&json!(3), &json!(["lesson-05"]))
    );
    assert!(
        found["files"][1]["diff"]
            .as_str()
            .unwrap()
            .ends_with(" store 198\n-store 199\n")
    );
}

#[test]
fn how_an_editor_saved_a_file_is_no_edit() {
    let project = course();
    let folders = [
        "lesson-01",
        "lesson-02",
        "lesson-03",
        "lesson-04",
        "lesson-05",
        "exercises/lesson-03",
    ];
    for seed in cases(folders.len() as u64) {
        let (mut rng, folder) = (
            fastrand::Rng::with_seed(seed),
            folders[seed as usize % folders.len()],
        );
        copy(&project, folder);
        for (path, (bytes, _)) in snapshot(&project.beside("mine")) {
            let text = String::from_utf8(bytes).unwrap();
            let saved = match rng.u8(..4) {
                0 => text.replace('\n', "\r\n").into_bytes(),
                1 => format!("\u{feff}{}", text.replacen('\n', "\r\n", 2)).into_bytes(),
                2 => text.strip_suffix('\n').unwrap().into(),
                _ => format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect(),
            };
            write(&project.beside("mine").join(path), saved);
        }
        let found = identify(&project, &["--json"]).ok().json();
        assert_eq!(
            (&found["folder"], &found["files"]),
            (&json!(folder), &json!([])),
            "seed {seed}"
        );
    }
}

#[test]
fn someone_who_types_along_is_placed_by_their_code() {
    let project = course();
    copy(&project, "lesson-01");
    for (path, name, count) in [
        ("main", "main", 6),
        ("src/server", "server", 16),
        ("src/store", "store", 200),
    ] {
        write(
            &project.beside("mine").join(path),
            lines(name, count).replacen(" 1\n", " one\n", 1),
        );
    }
    assert_has(
        &identify(&project, &[]).ok().stdout,
        &["closest to lesson 5", "Missing:\n  tests/all"],
    );

    copy(&project, "lesson-04");
    for page in ["README.md", "DELIVERY.md", "SHA256SUMS"] {
        fs::remove_file(project.beside("mine").join(page)).unwrap();
    }
    assert_has(
        &identify(&project, &[]).ok().stdout,
        &["This folder is lesson 3", "just as close to lesson 4"],
    );
}

#[test]
fn a_wrong_folder_or_zip_is_refused() {
    let project = course();
    identify(&project, &[]).refused(&["cannot open mine"]);
    write(&project.beside("mine/main"), "something else\n");
    identify(&project, &[]).refused(&["mine is like no lesson of \"Demo\""]);
    project.write("dist/demo.zip", "not a zip");
    identify(&project, &[]).refused(&["demo.zip: not a readable zip"]);
}

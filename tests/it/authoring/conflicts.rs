//! Conflicts, from the stop to the end of the carry.

use std::fs;

use super::series;
use crate::support::{Project, assert_has, write};

#[test]
fn a_conflict_waits_in_work_and_is_asked_once() {
    let project = series("f", &["x\n.\n", "y\n.\n", "y\n.\nc\n", "y\n.\nc\nd\n"]);
    let before = project.stored();
    let stopped = project.saves("1", "f", "fixed\n.\n");
    assert_has(
        &stopped.exits(1).stdout,
        &[
            "the edit to lesson 1 (a) stopped at lesson 2 (b)",
            "conflict  f: your change and this lesson alter the same part",
        ],
    );
    assert_eq!(
        project.read("work/f"),
        "<<<<<<< lesson 1 (a), as you left it\nfixed\n||||||| lesson 1 (a), as it was\nx\n\
         =======\ny\n>>>>>>> lesson 2 (b)\n.\n"
    );
    assert_has(
        &project.does("status").ok().stdout,
        &["lesson 2 (b)", "conflict  f"],
    );
    assert_has(
        &project.does("save").exits(1).stderr,
        &["work/f:1:1", "still has a conflict marker"],
    );
    project.write("work/f", "fixed\n=======\ny\n.\n");
    assert_has(&project.does("save").exits(1).stderr, &["work/f:2:1"]);
    assert_eq!(project.stored(), before);

    project.write("work/f", "both\n.\n").does("save").ok();
    assert_eq!(
        project.versions("f"),
        ["fixed\n.\n", "both\n.\n", "both\n.\nc\n", "both\n.\nc\nd\n"]
    );
    project.does("undo").ok();
    assert_eq!(project.stored(), before);
}

#[test]
fn markers_are_found_in_a_renamed_file_and_not_confused_with_underlines() {
    let text = |word| format!("Heading\n=======\n\n{word}\n");
    let project = series("a.md", &[&text("x"), &text("y")]);
    project.saves("1", "a.md", text("z")).exits(1);
    fs::rename(project.path("work/a.md"), project.path("work/b.md")).unwrap();
    assert_has(&project.does("save").exits(1).stderr, &["work/b.md:4:1"]);
    project
        .delete("work/b.md")
        .write("work/a.md", text("yz"))
        .does("save")
        .ok();
}

#[test]
fn abort_in_a_conflict_keeps_the_edit_and_the_resolution_so_far() {
    let project = series("f", &["x\n", "y\n"]);
    let before = project.stored();
    project.saves("1", "f", "edit\n").exits(1);
    project.write("work/f", "half done\n").does("abort").ok();
    assert_eq!(project.stored(), before);
    assert_eq!(project.read(".lessonsmith/kept/1/lesson-a/f"), "edit\n");
    assert_eq!(project.read(".lessonsmith/kept/1/work/f"), "half done\n");
}

#[test]
fn a_resolution_survives_a_change_to_its_lesson_in_the_meantime() {
    let project = series("f", &["x\n.\n.\n", "y\n.\n.\nb\n", "z\n.\n.\nb\n"]);
    project.saves("1", "f", "1\n.\n.\n").exits(1);
    project
        .write("work/f", "2\n.\n.\nb\n")
        .does("save")
        .exits(1);
    project
        .replace("lessons/02-b/changes.patch", "+b\n", "+B\n")
        .replace("lessons/03-c/changes.patch", " b\n", " B\n");
    project.write("work/f", "3\n.\n.\nb\n").does("save").ok();
    assert_eq!(
        project.versions("f"),
        ["1\n.\n.\n", "2\n.\n.\nB\n", "3\n.\n.\nB\n"]
    );
}

/// Edits the first of `versions`, resolves the one conflict, and returns the last version.
#[track_caller]
fn asked_once(versions: &[&str], edit: &str, resolution: &str) -> String {
    let project = series("f", versions);
    project.saves("1", "f", edit).exits(1);
    let saved = project.write("work/f", resolution).does("save");
    assert_has(
        &saved.ok().stdout,
        &["Used your resolution of f again in lessons 3-4."],
    );
    project.versions("f").pop().unwrap()
}

#[test]
fn a_resolution_is_used_again_where_every_lesson_meets_the_edit() {
    let appended = ["{\n}\n", "{\nb\n}\n", "{\nb\nc\n}\n", "{\nb\nc\nd\n}\n"];
    assert_eq!(
        asked_once(&appended, "{\nend\n}\n", "{\nb\nend\n}\n"),
        "{\nb\nc\nd\nend\n}\n"
    );
    let counted = [
        "say(helo, 1)\n",
        "say(helo, 2)\n",
        "say(helo, 3)\n",
        "say(helo, 4)\n",
    ];
    assert_eq!(
        asked_once(&counted, "say(hello, 1)\n", "say(hello, 2)\n"),
        "say(hello, 4)\n"
    );
    let doomed = [
        "a\nn = 1\nz\n",
        "a\nn = 2\nz\n",
        "a\nn = 3\nz\n",
        "a\nn = 4\nz\n",
    ];
    assert_eq!(asked_once(&doomed, "a\nz\n", "a\nz\n"), "a\nz\n");
}

#[test]
fn a_resolution_is_not_used_again_where_it_would_drop_new_code() {
    let project = series(
        "f",
        &["a\nn = 1\nz\n", "a\nn = 2\nz\n", "a\nn = 2\nnew\nz\n"],
    );
    project.saves("1", "f", "a\nz\n").exits(1);
    project.write("work/f", "a\nz\n").does("save").exits(1);
    assert_has(&project.read("work/f"), &["new\n"]);
}

#[test]
fn a_deleted_file_that_later_lessons_change_is_asked_about_once() {
    let mut project = Project::new("");
    project
        .lesson("a", &[("f", "1\n"), ("g", "g\n")])
        .lesson("b", &[("f", "2\n")])
        .lesson("c", &[("f", "3\n")]);
    project.does("edit 1").ok();
    assert_has(
        &project.delete("work/f").does("save").exits(1).stdout,
        &["f: this lesson alters it, but your change deletes it"],
    );
    project.does("save").exits(1);
    project.delete("work/f").does("save").ok();
    assert_eq!(project.versions("f"), ["-"; 3]);
}

#[test]
fn an_edit_follows_a_rename_and_stops_at_a_deletion() {
    let mut project = series("old", &["1\n2\n3\n4\n"]);
    project.lesson_with("b", |state| {
        fs::remove_file(state.join("old")).unwrap();
        write(&state.join("new"), "1\n2\n3\n4\n5\n");
    });
    project.lesson_with("c", |state| fs::remove_file(state.join("new")).unwrap());
    let stopped = project.saves("1", "old", "one\n2\n3\n4\n");
    assert_has(
        &stopped.exits(1).stdout,
        &[
            "lesson 3 (c)",
            "new: your change alters it, but this lesson deletes it",
        ],
    );
    project
        .delete("work/new")
        .write("work/other", "one\n")
        .does("save")
        .ok();
    assert_eq!(project.versions("new"), ["-", "one\n2\n3\n4\n5\n", "-"]);
    assert_eq!(project.versions("other"), ["-", "-", "one\n"]);
}

#[test]
fn a_binary_conflict_waits_for_a_choice() {
    let project = series("logo.png", &["\0a", "\0b"]);
    assert_has(
        &project.saves("1", "logo.png", "\0mine").exits(1).stdout,
        &["move logo.png.conflict"],
    );
    assert_eq!(project.read("work/logo.png"), "\0b");
    assert_has(
        &project.does("save").exits(1).stderr,
        &["logo.png.conflict still waits"],
    );
    fs::rename(
        project.path("work/logo.png.conflict"),
        project.path("work/logo.png"),
    )
    .unwrap();
    project.does("save").ok();
    assert_eq!(project.versions("logo.png"), ["\0mine"; 2]);
}

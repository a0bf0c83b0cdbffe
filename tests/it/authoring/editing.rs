//! `edit`, `status`, `save`, `abort`, `undo` and `refresh`.

use std::fs;

use super::series;
use crate::support::{assert_has, snapshot};

const GROWING: [&str; 3] = ["one\n2\n3\n", "one\n2\n3\n4\n", "one\n2\n3\n4\n5\n"];

#[test]
fn a_fix_reaches_every_later_lesson_and_undo_takes_it_back() {
    let project = series("f", &GROWING);
    let before = project.stored();
    project.does("edit lesson-02").ok();
    project
        .replace("work/f", "one", "1")
        .write("work/new", "new\n");
    assert_eq!(
        project.does("status").ok().stdout,
        "work/ holds lesson 2 (b).\n  changed   f\n  new       new\n\
         `lessonsmith save` carries it on; `lessonsmith abort` gives it up.\n"
    );
    assert_has(
        &project.does("status --diff").ok().stdout,
        &["-one\n+1\n", "+++ b/new"],
    );
    assert_eq!(
        project.does("save").ok().stdout,
        "  changed   f\n  new       new\n\
         Saved the edit to lesson 2 (b). The code of lessons 2-3 changed.\n\
         work/ still holds lesson 2 (b).\n"
    );
    assert_eq!(
        project.versions("f"),
        [GROWING[0], "1\n2\n3\n4\n", "1\n2\n3\n4\n5\n"]
    );
    assert_eq!(project.versions("new"), ["-", "new\n", "new\n"]);
    let after = project.stored();
    let patch = "lessons/03-c/changes.patch";
    assert_eq!(
        after[patch], before[patch],
        "git's patch still applies, so it stays"
    );

    project.write("work/new", "newer\n").does("save").ok();
    assert_eq!(project.versions("new"), ["-", "newer\n", "newer\n"]);
    for (command, expected) in [("undo", &after), ("undo", &before), ("undo --redo", &after)] {
        project.does(command).ok();
        assert_eq!(&project.stored(), expected);
    }
    project.does("undo").ok();
    project.does("undo").refused(&["nothing to undo"]);
    project.does("save").refused(&["no lesson is being edited"]);
}

#[test]
fn saving_no_change_alters_no_byte_however_the_patches_were_saved() {
    let project = series("f", &GROWING);
    let patch = "lessons/02-b/changes.patch";
    project.write(
        patch,
        format!("\u{feff}{}", project.read(patch).replace('\n', "\r\n")),
    );
    fs::create_dir(project.path("lessons/07-empty")).unwrap();
    let before = project.stored();
    for lesson in ["1", "2", "empty"] {
        project.run(&["edit", lesson]).ok();
        assert_has(&project.does("save").ok().stdout, &["Nothing has changed."]);
        assert_eq!(project.stored(), before);
    }
    project.saves("empty", "g", "g\n").ok();
    project.does("undo").ok();
    assert_eq!(project.versions("g"), ["-"; 4]);
}

#[test]
fn a_lesson_left_with_no_changes_stays_and_a_patch_keeps_its_preface() {
    let project = series("f", &GROWING);
    let patch = "lessons/01-a/changes.patch";
    project.write(
        patch,
        format!("Why this is first.\n\n{}", project.read(patch)),
    );
    project.saves("1", "f", GROWING[1]).ok();
    assert_eq!(project.versions("f"), [GROWING[1], GROWING[1], GROWING[2]]);
    assert!(
        project
            .read(patch)
            .starts_with("Why this is first.\n\ndiff --git")
    );
    assert!(!project.path("lessons/02-b/changes.patch").exists());
}

#[test]
fn no_command_discards_unsaved_work() {
    let project = series("f", &GROWING);
    project.saves("3", "g", "g\n").ok();
    project.does("edit 1").ok();
    project.write("work/f", "precious\n");
    for command in [
        "edit 2",
        "add d",
        "move 1 --after 2",
        "remove 2",
        "undo",
        "update",
    ] {
        project
            .does(command)
            .refused(&["the edit to lesson 1 (a) is not saved yet"]);
    }
    project.does("edit 1").ok();
    assert_has(&project.does("abort").ok().stdout, &[".lessonsmith/kept/1"]);
    assert_eq!(project.read(".lessonsmith/kept/1/work/f"), "precious\n");
    assert!(snapshot(&project.path("work")).is_empty());

    // An editor that still had the file open writes it again.
    project.write("work/f", "late\n");
    assert_has(
        &project.does("edit 2").ok().stdout,
        &[".lessonsmith/kept/2"],
    );
    assert_eq!(project.read(".lessonsmith/kept/2/work/f"), "late\n");

    project
        .write("work/f", "mine\n")
        .write(".lessonsmith/edit", "damaged");
    project
        .does("save")
        .refused(&["damaged", "lessonsmith abort"]);
    project.does("abort").ok();
    assert_eq!(project.read(".lessonsmith/kept/3/work/f"), "mine\n");
}

#[test]
fn changes_made_to_the_course_in_the_meantime_are_merged() {
    let project = series("f", &["a\nb\nc\nd\ne\nf\ng\nh\n"]);
    project.does("edit 1").ok();
    project
        .replace("work/f", "a", "A")
        .replace("lessons/01-a/changes.patch", "+h", "+H");
    fs::rename(project.path("lessons/01-a"), project.path("lessons/05-a")).unwrap();
    project
        .write("lessons/06-b/lesson.md", "Text.\n")
        .does("save")
        .ok();
    assert_eq!(project.versions("f"), ["A\nb\nc\nd\ne\nf\ng\nH\n"; 2]);

    project.replace("work/f", "d", "mine").replace(
        "lessons/05-a/changes.patch",
        "+d\n",
        "+theirs\n",
    );
    project.does("save").exits(1);
    assert_has(
        &project.read("work/f"),
        &["as you edited it\nmine\n", "=======\ntheirs\n"],
    );
    project.write("work/f", "both\n").does("save").ok();
    assert_eq!(project.versions("f"), ["both\n"; 2]);

    project.write("work/f", "more\n");
    fs::rename(project.path("lessons/05-a"), project.path("lessons/05-z")).unwrap();
    project
        .does("save")
        .refused(&["no longer has the lesson `a`"]);
}

#[test]
fn undo_keeps_what_was_written_since() {
    let project = series("f", &GROWING);
    project.does("add d --after 1").ok();
    project.does("save").ok();
    project
        .write("lessons/02-d/lesson.md", "New.\n")
        .write("lessons/04-c/lesson.md", "Later.\n");
    assert_has(&project.does("undo").ok().stdout, &[".lessonsmith/kept/1"]);
    assert_eq!(project.folders(), ["01-a", "02-b", "03-c"]);
    assert_eq!(project.read("lessons/03-c/lesson.md"), "Later.\n");
    assert_eq!(
        project.read(".lessonsmith/kept/1/lessons/02-d/lesson.md"),
        "New.\n"
    );

    project.saves("1", "g", "g\n").ok();
    project.write(
        "lessons/04-e/changes.patch",
        "--- a/g\n+++ b/g\n@@ -1 +1 @@\n-g\n+G\n",
    );
    project
        .does("undo")
        .refused(&["cannot undo the edit to lesson 1 (a)", "has changed since"]);
}

#[test]
fn refresh_moves_hunks_after_a_hand_edit() {
    let lines = "fn a() {\n1\n2\n3\n4\n5\n6\n}\n";
    let project = series("f", &[lines, &lines.replace('6', "six")]);
    let first = "lessons/01-a/changes.patch";
    project.replace(first, "+1,8 @@\n", "+1,9 @@\n+// top\n");
    let broken = project.stored();
    project.does("list").refused(&["lessonsmith refresh"]);
    assert_eq!(
        project.does("refresh").ok().stdout,
        "lessons/02-b/changes.patch: f line 4 -> 5, under `fn a() {`\nMoved 1 hunk.\n"
    );
    assert_eq!(
        project.versions("f")[1],
        "// top\nfn a() {\n1\n2\n3\n4\n5\nsix\n}\n"
    );
    assert_eq!(
        project.does("refresh").ok().stdout,
        "Every patch applies as it is.\n"
    );
    project.does("undo").ok();
    assert_eq!(project.stored(), broken);
    project
        .replace(first, "+5\n", "+five\n")
        .does("refresh")
        .refused(&["lesson 2 (b)", "no longer applies"]);
}

//! `edit`, `status`, `save`, `abort`, `undo` and `refresh`.

use std::fs;
use std::process::Command;

use super::series;
use crate::support::{CRATE, Project, assert_has, set_executable, snapshot};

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

fn furnished() -> Project {
    let mut project = Project::new("[[include]]\nfrom = \"shared/data\"\nto = \"data\"\n");
    project
        .write("shared/data/a.txt", "a\n1\n2\n3\n")
        .write("shared/data/b.txt", "b\n");
    project.write("templates/lesson/NOTICE", "Part {{ lesson.number }}\n");
    project.write("templates/lesson/.gitignore", "*.db\n/out/\n");
    project.lesson("a", &[("src/f", "f\n"), ("out/kept.db", "kept\n")]);
    project.lesson("b", &[("src/g", "g\n")]);
    project
}

#[test]
fn included_files_go_back_to_their_include() {
    let project = furnished();
    project.does("edit 2").ok();
    project
        .replace("work/data/a.txt", "a", "A")
        .delete("work/data/b.txt");
    project
        .write("work/data/deep/c.txt", "c\n")
        .write("work/src/h", "h\n");
    project.replace("shared/data/a.txt", "3", "three");
    assert_has(
        &project.does("save").ok().stdout,
        &["data/deep/c.txt (in the include `shared/data`"],
    );
    let shared: Vec<_> = snapshot(&project.path("shared/data")).into_keys().collect();
    assert_eq!(shared, ["a.txt", "deep/c.txt"]);
    assert_eq!(project.read("shared/data/a.txt"), "A\n1\n2\nthree\n");
    let source: Vec<_> = project.sources().remove(1).into_keys().collect();
    assert_eq!(source, ["out/kept.db", "src/f", "src/g", "src/h"]);

    project
        .replace("work/data/a.txt", "A", "mine")
        .replace("shared/data/a.txt", "A", "theirs");
    project
        .does("save")
        .refused(&["shared/data/a.txt was changed both there and in work/"]);
}

#[test]
fn a_rendered_file_is_refused_with_its_template() {
    let project = furnished();
    let before = project.stored();
    project
        .saves("2", "NOTICE", "Mine\n")
        .refused(&["work/NOTICE", "templates/lesson/NOTICE"]);
    assert_eq!(
        (project.stored(), project.read("work/NOTICE")),
        (before, "Mine\n".into())
    );
    project.delete("work/NOTICE").does("save").ok();
    assert_eq!(project.read("work/NOTICE"), "Part 2\n");
}

#[test]
fn ignored_files_and_droppings_are_never_captured() {
    let project = furnished();
    project.does("edit 1").ok();
    for path in [
        ".DS_Store",
        "src/.f.swp",
        "src/f~",
        "target/debug/x",
        "notes.db",
        "out/new",
        ".idea/x",
        "src/f.orig",
        "src/skip",
        "data/.DS_Store",
    ] {
        project.write(&format!("work/{path}"), "x");
    }
    project
        .write("work/src/.gitignore", "\u{feff}skip\r\n!wanted.db\r\n")
        .write("work/src/wanted.db", "x");
    project
        .write("work/out/kept.db", "changed\n")
        .write("work/src/target/mod.rs", "x");
    assert_has(
        &project.does("status").ok().stdout,
        &["ignored   notes.db", "ignored   out/new"],
    );
    project.does("save").ok();
    let source: Vec<_> = project.sources().remove(0).into_keys().collect();
    assert_eq!(
        source,
        [
            "out/kept.db",
            "src/.gitignore",
            "src/f",
            "src/target/mod.rs",
            "src/wanted.db"
        ]
    );
    assert_eq!(project.versions("out/kept.db"), ["changed\n"; 2]);
    assert!(project.path("work/notes.db").exists());
}

#[test]
fn what_one_lesson_ignores_does_not_slip_into_another() {
    let mut project = series("f", &["f\n"]);
    project.lesson("b", &[(".gitignore", ".env\n")]);
    project.does("edit 2").ok();
    project.write("work/.env", "SECRET=1\n");
    assert_has(
        &project.does("edit 1").ok().stdout,
        &[".lessonsmith/kept/1"],
    );
    assert_eq!(project.read(".lessonsmith/kept/1/work/.env"), "SECRET=1\n");
    assert_has(&project.does("save").ok().stdout, &["Nothing has changed."]);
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
fn a_wiped_work_folder_does_not_delete_the_lesson() {
    let project = furnished();
    project.does("edit 1").ok();
    project
        .delete("work")
        .does("save")
        .refused(&["work/ is empty", "lessonsmith edit a"]);
    project.does("edit a").ok();
    assert_eq!(project.read("work/src/f"), "f\n");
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
fn a_path_that_could_not_be_built_is_refused_but_can_be_fixed() {
    let project = series("f", &GROWING);
    project
        .saves("1", "src/aux.rs", "")
        .refused(&["src/aux.rs", "Windows"]);
    let project = series("a:b", &["x\n"]);
    project.does("edit 1").ok();
    project
        .delete("work/a:b")
        .write("work/ab", "x\n")
        .does("save")
        .ok();
    assert_eq!(project.versions("ab"), ["x\n"]);
}

#[cfg(unix)]
#[test]
fn exec_bits_are_saved_and_survive_a_disk_that_has_none() {
    let project = series("run.sh", &["one\ntwo\n", "one\ntwo\nthree\n"]);
    project.does("edit 1").ok();
    set_executable(&project.path("work/run.sh"), true);
    project.does("save").ok();
    assert!(project.sources().iter().all(|files| files["run.sh"].1));

    // On such a disk every file has one mode, the lock too.
    set_executable(&project.path(".lessonsmith/lock"), true);
    project
        .delete("work/run.sh")
        .write("work/go.sh", "one\ntwo\n")
        .write("work/plain", "x\n");
    set_executable(&project.path("work/plain"), true);
    project.does("save").ok();
    assert!(
        project
            .sources()
            .iter()
            .all(|files| files["go.sh"].1 && !files["plain"].1)
    );
}

#[cfg(unix)]
#[test]
fn links_are_not_saved_and_an_included_link_is_written_through() {
    use std::os::unix::fs::symlink;
    let project = furnished();
    project.write("docs/real.txt", "real\n");
    symlink("../../docs/real.txt", project.path("shared/data/link.txt")).unwrap();
    project.saves("1", "data/link.txt", "edited\n").ok();
    assert_eq!(project.read("docs/real.txt"), "edited\n");
    assert!(project.path("shared/data/link.txt").is_symlink());

    symlink("../docs", project.path("work/docs")).unwrap();
    project
        .does("save")
        .refused(&["work/docs is a symbolic link"]);
    project.does("abort").ok();
    assert!(!project.path("work/docs").exists() && project.path("docs/real.txt").exists());
}

#[test]
fn cargo_in_work_builds_the_open_lesson_and_leaves_no_lock_in_the_course() {
    let mut project = Project::new("");
    let main = |word| format!("fn main() {{ println!(\"{word}\"); }}\n");
    project.lesson("a", &[("Cargo.toml", CRATE), ("src/main.rs", &main("one"))]);
    project.lesson("b", &[("src/main.rs", &main("two"))]);
    for (lesson, printed) in [("2", "two\n"), ("1", "one\n")] {
        project.run(&["edit", lesson]).ok();
        let mut cargo = Command::new("cargo");
        cargo
            .args(["run", "-q", "--target-dir=target"])
            .current_dir(project.path("work"));
        assert_eq!(cargo.output().unwrap().stdout, printed.as_bytes());
    }
    assert_has(
        &project.does("status").ok().stdout,
        &["nothing to save", "ignored   Cargo.lock"],
    );
    project.write("work/x", "x\n").does("save").ok();
    assert_eq!(project.versions("Cargo.lock"), ["-", "-"]);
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

//! What `save` takes from `work/`, and where it goes.

use std::process::Command;

use super::series;
use crate::support::{CRATE, Project, assert_has, snapshot};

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
fn a_path_that_could_not_be_built_is_refused_but_can_be_fixed() {
    let project = series("f", &["f\n"]);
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
    use crate::support::set_executable;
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

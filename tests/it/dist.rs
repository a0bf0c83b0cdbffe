//! The output folder, where people work, and the zip.

use std::fs;

use crate::support::{PREVIEW, Project, assert_has, snapshot};

fn two_lessons() -> Project {
    let mut project = Project::new("");
    project
        .lesson("one", &[("a.txt", "1\n"), ("src/b.txt", "b\n")])
        .lesson("two", &[("a.txt", "2\n")])
        .run(PREVIEW)
        .ok();
    project
}

fn forced(project: &Project) -> String {
    project
        .run(&[PREVIEW, &["--force"]].concat())
        .ok()
        .stdout
        .clone()
}

#[test]
fn a_build_removes_only_what_it_wrote() {
    let project = two_lessons();
    let modified = || {
        fs::metadata(project.path("dist/lesson-01/a.txt"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = modified();
    project
        .write("dist/lesson-02/target/debug/x", "mine")
        .write("dist/notes", "mine");
    fs::remove_dir_all(project.path("lessons/02-two")).unwrap();
    fs::remove_file(project.path("dist/lesson-01/src/b.txt")).unwrap();
    project.run(PREVIEW).ok();
    assert_eq!(
        snapshot(&project.path("dist/lesson-02"))
            .keys()
            .collect::<Vec<_>>(),
        ["target/debug/x"]
    );
    assert!(!project.path("dist/lesson-02/src").exists());
    assert_eq!(
        project.read("dist/notes") + &project.read("dist/lesson-01/src/b.txt"),
        "mineb\n"
    );
    assert_eq!(modified(), before);
}

#[test]
fn someones_work_is_refused_by_name_and_kept_when_forced() {
    let mut project = two_lessons();
    project
        .write("dist/lesson-01/a.txt", "edited")
        .write("dist/lesson-03/new.txt", "mine")
        .write("dist/lesson-03/src", "mine too");
    project.lesson("three", &[("new.txt", "3\n")]);
    let before = snapshot(&project.path("dist"));
    let run = project.run(PREVIEW);
    assert_has(
        &run.exits(2).stderr.replace('\\', "/"),
        &[
            "lesson-01/a.txt",
            "lesson-03/new.txt",
            "lesson-03/src",
            "--force",
        ],
    );
    assert_eq!(snapshot(&project.path("dist")), before);
    assert_has(&forced(&project), &["replaced-1"]);
    assert_eq!(
        project.read("dist/lesson-01/a.txt") + &project.read("dist/lesson-03/src/b.txt"),
        "1\nb\n"
    );
    assert_eq!(
        project.read("dist/.lessonsmith/replaced-1/lesson-01/a.txt"),
        "edited"
    );

    project.write("dist/lesson-03/new.txt", "edited, and no longer wanted");
    fs::remove_dir_all(project.path("lessons/03-three")).unwrap();
    project.run(PREVIEW).refused(&["new.txt"]);
}

#[test]
fn files_and_folders_change_places() {
    let project = two_lessons();
    let create = |path| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n");
    fs::remove_dir_all(project.path("lessons/02-two")).unwrap();
    project.write(
        "lessons/01-one/changes.patch",
        create("a.txt/inside") + &create("src"),
    );
    project
        .write("dist/lesson-01/src/mine", "")
        .run(PREVIEW)
        .refused(&["src"]);
    fs::remove_file(project.path("dist/lesson-01/src/mine")).unwrap();
    assert_eq!(
        project.state(1).keys().collect::<Vec<_>>(),
        ["a.txt/inside", "src"]
    );
}

#[test]
fn files_that_are_already_right_are_adopted() {
    let project = two_lessons();
    fs::remove_dir_all(project.path("dist/.lessonsmith")).unwrap();
    assert_has(&project.run(PREVIEW).ok().stdout, &["is up to date"]);
    project
        .write("lessons/02-two/lesson.md", "New words.")
        .run(PREVIEW)
        .ok();
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_removed_through_a_link() {
    let project = two_lessons();
    let elsewhere = project.beside("elsewhere");
    fs::rename(project.path("dist/lesson-02"), &elsewhere).unwrap();
    std::os::unix::fs::symlink(&elsewhere, project.path("dist/lesson-02")).unwrap();
    let before = snapshot(&elsewhere);
    project
        .write("lessons/02-two/lesson.md", "New words.")
        .run(PREVIEW)
        .refused(&["lesson-02"]);
    fs::remove_dir_all(project.path("lessons/02-two")).unwrap();
    project.run(PREVIEW).ok();
    assert_eq!(snapshot(&elsewhere), before);
}

#[test]
fn the_output_cannot_be_the_course() {
    let project = two_lessons();
    for out in [".", "..", "lessons/new", "templates", "new/../lessons"] {
        project
            .run(&[PREVIEW, &["--out", out]].concat())
            .refused(&["a folder of its own"]);
    }
}

#[test]
fn a_failed_check_leaves_the_earlier_output() {
    let mut project = two_lessons();
    let before = snapshot(&project.path("dist"));
    project
        .with(
            "lesson.toml",
            "[[check]]\nname = \"c\"\nrun = \"git no-such-command\"",
        )
        .run(&["build"])
        .exits(1);
    assert_eq!(snapshot(&project.path("dist")), before);
}

#[cfg(unix)]
#[test]
fn the_zip_is_the_same_in_any_folder_zone_locale_and_umask() {
    use crate::support::{CRATE, write};
    use std::process::Command;
    let tests: String = ('a'..='h').map(|name| format!("#[test]\nfn {name}() {{ assert!('{name}' < 'e', \"{{:?}}\", std::env::current_dir()) }}\n")).collect();
    let mut project = Project::new("[[include]]\nfrom = \"data\"");
    project.write("data/żółć.txt", "x").write("data/run.sh", "");
    project.lesson(
        "one",
        &[
            ("Cargo.toml", CRATE),
            (
                "src/main.rs",
                &format!("fn main() {{ let unused = 1; }}\n{tests}"),
            ),
        ],
    );
    project
        .with(
            "lesson.toml",
            "[[check]]\nname = \"test\"\nfails = \"FAILED\"",
        )
        .with(
            "lesson.md",
            "{{ output(check=\"build\") }}\n\n{{ output(check=\"test\") }}",
        );
    let build = |folder: &str, umask: &str, zone: &str, locale: &str| {
        let copy = project.beside(folder);
        snapshot(&project.path(""))
            .iter()
            .for_each(|(path, (bytes, _))| write(&copy.join("course").join(path), bytes));
        crate::support::set_executable(&copy.join("course/data/run.sh"), true);
        let mut shell = Command::new("sh");
        shell
            .args([
                "-c",
                &format!("umask {umask} && exec \"$0\" build"),
                env!("CARGO_BIN_EXE_lessonsmith"),
            ])
            .current_dir(copy.join("course"));
        let output = shell
            .env("LESSONSMITH_CACHE_DIR", copy.join("cache"))
            .env("TZ", zone)
            .env("LC_ALL", locale)
            .output();
        crate::support::Run::from(output.unwrap()).ok();
        copy.join("course/dist")
    };
    let (first, second) = (
        build("a", "022", "UTC", "C"),
        build("długa nazwa/b", "077", "Asia/Tokyo", "pl_PL.UTF-8"),
    );
    let page = fs::read_to_string(first.join("lesson-01/README.md")).unwrap();
    assert_eq!(
        page,
        fs::read_to_string(second.join("lesson-01/README.md")).unwrap()
    );
    assert_has(
        &page,
        &[
            "unused variable",
            "test d ... ok\ntest e ... FAILED",
            "thread 'e' panicked",
            "Ok(\"/path/to/lesson\")",
        ],
    );
    assert!(
        fs::read(first.join("demo.zip")).unwrap() == fs::read(second.join("demo.zip")).unwrap()
    );

    let hash = lessonsmith::disk::hash_file(&first.join("demo.zip")).unwrap();
    assert_eq!(
        fs::read_to_string(first.join("demo.zip.sha256")).unwrap(),
        format!("{hash}  demo.zip\n")
    );
    let unpacked = project.beside("unpacked");
    zip::ZipArchive::new(fs::File::open(first.join("demo.zip")).unwrap())
        .unwrap()
        .extract(&unpacked)
        .unwrap();
    assert_eq!(
        snapshot(&unpacked.join("demo/lesson-01")),
        snapshot(&first.join("lesson-01"))
    );
    assert!(snapshot(&unpacked)["demo/lesson-01/data/run.sh"].1);
}

//! `import` and `export`.

use std::fs;
use std::path::PathBuf;

use crate::properties::cases;
use crate::support::{PREVIEW, Project, assert_has, git, set_executable, snapshot, write};

fn repository(project: &Project) -> PathBuf {
    let repository = project.beside("repo");
    fs::create_dir(&repository).unwrap();
    git(&repository, &["init", "-qb", "main"]);
    repository
}

fn commit(project: &Project, subject: &str, path: &str, content: &str) {
    let repository = project.beside("repo");
    write(&repository.join(path), content);
    git(&repository, &["add", "-Af"]);
    git(
        &repository,
        &["commit", "-q", "--allow-empty-message", "-m", subject],
    );
}

#[test]
fn folders_come_in_natural_order_byte_for_byte_without_build_output() {
    let project = Project::empty();
    let names = ["2_first_steps", "10-Café au lait", "57", "57a", "lesson-60"];
    for name in names {
        let step = project.beside("steps").join(name);
        write(&step.join("name"), name);
        write(&step.join("bytes"), b"\xff\r\nno newline");
        write(&step.join("run.sh"), "");
        set_executable(&step.join("run.sh"), name == "57");
    }
    let expected = names.map(|name| snapshot(&project.beside("steps").join(name)));
    for junk in [
        "57/target/debug/x",
        "57/.DS_Store",
        "57a/node_modules/x/y.js",
        "57a/big.mp4",
        "README.md",
    ] {
        write(&project.beside("steps").join(junk), "junk");
    }
    let mut given: Vec<_> = names
        .iter()
        .chain(&["README.md"])
        .map(|name| format!("../steps/{name}/").replace("md/", "md"))
        .collect();
    given.sort();
    let given: Vec<&str> = given.iter().map(String::as_str).collect();
    let imported = project.run(&[&["import", "--exclude=*.mp4", "--folders"], &given[..]].concat());
    assert_has(
        &imported.ok().stdout,
        &[
            "lessons 1-5 into a new course",
            "README.md, .DS_Store, big.mp4, node_modules, target",
        ],
    );
    assert_eq!(
        project.folders(),
        [
            "01-first-steps",
            "02-cafe-au-lait",
            "03-step-57",
            "04-57a",
            "05-step-60"
        ]
    );
    assert_eq!(
        project.read("lessons/02-cafe-au-lait/lesson.toml"),
        "title = \"Café au lait\"\n"
    );
    assert_eq!(project.sources(), expected);
    assert_has(&project.read(".gitattributes"), &["*.patch -text"]);

    project
        .does("import --in-order --folders ../steps/57a ../steps/57")
        .ok();
    assert_eq!(project.versions("name")[5..], ["57a", "57"]);
    project.does("undo").ok();
    project.does("undo").ok();
    assert_eq!(project.stored().len(), 0);
}

#[test]
fn subjects_become_distinct_portable_slugs_and_stay_as_titles() {
    let project = Project::empty();
    repository(&project);
    let subjects = [
        "-",
        "[17] Cubemap:Skybox",
        "日本語",
        "Same",
        "Same",
        "3",
        "Lesson",
        "Lesson",
        "",
    ];
    for (subject, number) in subjects.iter().zip(0..) {
        commit(&project, subject, "f", &format!("{number}"));
    }
    project.does("import --git ../repo").ok();
    let slugs: Vec<_> = project
        .folders()
        .iter()
        .map(|name| name[3..].to_owned())
        .collect();
    assert_eq!(
        slugs,
        [
            "step-1",
            "17-cubemap-skybox",
            "step-3",
            "same",
            "same-2",
            "step-3-2",
            "lesson",
            "step-lesson-2",
            "step-9"
        ]
    );
    assert_has(
        &project.does("list").ok().stdout,
        &["  -\n", "[17] Cubemap:Skybox", "日本語"],
    );
}

#[test]
fn revisions_are_ranges_of_first_parents_or_single_states() {
    let project = Project::empty();
    let repo = repository(&project);
    commit(&project, "one", "f", "1");
    git(&repo, &["checkout", "-qb", "side"]);
    commit(&project, "side", "g", "side");
    git(&repo, &["tag", "-am", "tag", "v0.9"]);
    git(&repo, &["checkout", "-q", "main"]);
    commit(&project, "two", "f", "2");
    git(&repo, &["tag", "v0.10"]);
    git(&repo, &["merge", "-qm", "merge", "side"]);
    for (revisions, expected) in [
        ("", "one two merge"),
        (" main~2..main", "two merge"),
        (" v0.10 v0.9", "side two"),
        (" v*", "side two"),
        (" v0.10 v0.9 --in-order", "two side"),
        (" side main", "side merge"),
        (" side --history", "one side"),
    ] {
        project
            .does(&format!("import --git ../repo{revisions}"))
            .ok();
        let slugs: Vec<_> = project
            .folders()
            .iter()
            .map(|name| name[3..].to_owned())
            .collect();
        assert_eq!(slugs.join(" "), expected);
        if expected == "side two" {
            assert_eq!(project.versions("g"), ["side", "-"]);
        }
        project.does("undo").ok();
    }
    project
        .does("import --git ../repo nowhere")
        .refused(&["nowhere"]);
    project
        .does("import --git ../repo main..main")
        .refused(&["no commits"]);
    project
        .does("import --git ../repo -- --output=x")
        .refused(&["--output=x"]);
    assert!(project.stored().is_empty() && !repo.join("x").exists());
}

#[test]
fn a_folder_of_a_repository_is_imported_alone_and_unconverted() {
    let project = Project::empty();
    let repo = repository(&project);
    commit(&project, "elsewhere", "other", "1");
    commit(&project, "start", "app/f", "a\n");
    commit(
        &project,
        "attributes",
        ".gitattributes",
        "* text eol=crlf export-ignore\n",
    );
    write(&repo.join("app/target/debug/x"), "built");
    commit(&project, "crate", "app/Cargo.toml", "");
    git(&repo, &["config", "core.autocrlf", "true"]);
    assert_has(
        &project.does("import --git ../repo/app").ok().stdout,
        &["Left out: target"],
    );
    assert_eq!(project.folders(), ["01-start", "02-crate"]);
    assert_eq!(project.versions("f"), ["a\n", "a\n"]);
}

#[test]
fn a_submodule_a_missing_object_and_a_missing_git_are_named() {
    let mut project = Project::empty();
    let repo = repository(&project);
    commit(&project, "one", "f", "1");
    git(
        &repo,
        &[
            "update-index",
            "--add",
            "--cacheinfo",
            &format!("160000,{},vendor/lib", "1".repeat(40)),
        ],
    );
    git(&repo, &["commit", "-qm", "two"]);
    project
        .does("import --git ../repo")
        .refused(&["vendor/lib is a submodule", "--exclude"]);
    project
        .does("import --git ../repo --exclude vendor/lib")
        .ok();
    let id = String::from_utf8(git(&repo, &["rev-parse", "HEAD:f"])).unwrap();
    fs::remove_file(
        repo.join(".git/objects")
            .join(&id[..2])
            .join(id[2..].trim()),
    )
    .unwrap();
    project
        .does("import --git ../repo")
        .refused(&[id.trim(), "for f"]);
    project
        .env("PATH", "")
        .does("import --git ../repo")
        .refused(&["cannot run git", "install git"]);
    assert_eq!(project.folders().len(), 2);
}

#[cfg(unix)]
#[test]
fn links_are_copied_in_unless_they_leave_what_is_imported() {
    use std::os::unix::fs::symlink;
    let project = Project::empty();
    let repo = repository(&project);
    write(&repo.join("1/src/f"), "shared");
    write(&repo.join("2/own"), "");
    symlink("../1/src", repo.join("2/src")).unwrap();
    symlink("src/f", repo.join("2/g")).unwrap();
    commit(&project, "links", "secret", "secret");
    project.does("import --folders ../repo/1 ../repo/2").ok();
    project.does("import --git ../repo").ok();
    assert_eq!(project.versions("g"), ["-", "shared", "-"]);
    assert_eq!(project.versions("2/g"), ["-", "-", "shared"]);
    assert_eq!(project.versions("2/src/f"), ["-", "-", "shared"]);

    for target in ["../../course/course.toml", ".", "out"] {
        symlink(target, repo.join("2/out")).unwrap();
        commit(&project, "out", "secret", target);
        project
            .does("import --folders ../repo/1 ../repo/2")
            .refused(&["out"]);
        project
            .does("import --git ../repo HEAD")
            .refused(&["2/out is a symbolic link"]);
        fs::remove_file(repo.join("2/out")).unwrap();
    }
}

#[test]
fn chapters_that_share_a_folder_are_made_self_contained() {
    let project = Project::empty();
    let count = cases(4).end.min(70);
    write(&project.beside("book/resources/font.txt"), "font");
    let mut command = "import --folders".to_owned();
    for number in 1..=count {
        let chapter = project.beside(&format!("book/chapters/{number}"));
        write(
            &chapter.join("Cargo.toml"),
            format!(
                "[package]\nname = \"chapter-{number}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
            ),
        );
        write(
            &chapter.join("src/lib.rs"),
            "#[test]\nfn font() {\n    std::fs::read(\"../../resources/font.txt\").unwrap();\n}\n",
        );
        command += &format!(" ../book/chapters/{number}");
    }
    let listed = format!("../../resources in lessons 1-{count}, first at src/lib.rs:3");
    assert_has(&project.does(&command).ok().stdout, &[&listed, "--include"]);
    project.does("undo").ok();
    let imported = project.does(&format!(
        "{command} --include ../book/resources --replace ../../resources=resources"
    ));
    assert!(
        !imported.ok().stdout.contains("outside"),
        "{}",
        imported.stdout
    );
    assert_has(&project.read(".gitattributes"), &["/resources/** -text"]);

    project.does("edit 3").ok();
    project
        .replace(
            "work/Cargo.toml",
            "\nversion = \"0.1.0\"",
            "\npublish = false\nversion = \"0.2.0\"",
        )
        .does("save")
        .ok();
    let last = format!(
        "[package]\nname = \"chapter-{count}\"\npublish = false\nversion = \"0.2.0\"\nedition = \"2021\"\n"
    );
    assert_eq!(project.versions("Cargo.toml").pop().unwrap(), last);
    assert_eq!(
        project.does("verify --json").ok().statuses(),
        vec!["passed"; count as usize]
    );
}

#[test]
fn an_import_leaves_alone_what_is_in_the_folder_already() {
    let project = Project::empty();
    project
        .write("steps/1/f", "1")
        .write("assets/a", "a")
        .write(".gitignore", "mine")
        .write("lessons/notes.txt", "");
    project
        .does("import --folders steps/1")
        .refused(&["lessons/ of its own", "-C DIR"]);
    let before = project.delete("lessons").stored();
    project
        .does("import --folders steps/1 --include assets")
        .ok();
    assert!(project.read(".gitignore").starts_with("mine\n#"));
    project.run(PREVIEW).ok();
    assert_eq!(project.read("dist/lesson-01/assets/a"), "a");
    write(&project.beside("assets/a"), "other");
    project
        .does("import --folders steps/1 --include ../assets")
        .refused(&["another use for `assets`"]);

    project.does("import -C inner --folders steps/1").ok();
    assert_eq!(project.folders().len(), 1);
    project.delete("inner").delete("dist").does("undo").ok();
    assert_eq!(project.stored(), before);
}

#[test]
fn export_makes_one_tagged_commit_for_each_lesson_and_overwrites_nothing() {
    let mut project = Project::new("[[include]]\nfrom = \"data\"\n");
    project.write("data/x", "x");
    project.lesson("a", &[("a b.txt", "a\r\n"), ("d", "file")]);
    project.with("lesson.toml", "title = \"First\"\nsummary = \"Why.\"\n");
    project.lesson_with("b", |state| {
        fs::remove_file(state.join("d")).unwrap();
        write(&state.join("d/f"), "now a folder");
    });
    project.patch("c", "");
    project.does("export --git ../out").ok();
    let out = project.beside("out");
    assert_eq!(
        git(
            &out,
            &["log", "--format=%s|%b|%D", "--decorate-refs=refs/tags"]
        ),
        b"C||tag: lesson-03\nB||tag: lesson-02\nFirst|Why.\n|tag: lesson-01\n"
    );
    assert_eq!(snapshot(&out), project.sources()[2]);
    assert_eq!(git(&out, &["status", "--porcelain"]), b"");
    project
        .does("export --folders ../out")
        .refused(&["is not empty"]);
    project.does("export --assembled --folders ../whole").ok();
    assert!(project.beside("whole/lesson-01/data/x").exists());
}

//! `build`, from patches to folders and a zip.

use std::fs;
use std::process::Command;

use crate::support::{CRATE, PREVIEW, Project, Run, assert_has, set_executable, snapshot, write};

const CAPABILITIES: &str = r#"
[vars.facts]
Edition = "2024"

[[include]]
from = "data"
to = "data"

[[check]]
name = "demo"
run = "cargo run -q"

[[check]]
name = "host"
skip = "No host was run."

[[capability]]
id = "greets"
present = "It greets."
absent = "It is silent."
caution = "A greeting is not a promise."
"#;

#[test]
fn a_course_becomes_verified_folders_and_a_zip() {
    let mut project = Project::new(CAPABILITIES);
    project.write("data/names.txt", "Ada\n").write(
        "templates/lesson/NOTICE",
        "Part {{ lesson.number }} of {{ course.title }}\n",
    );
    project.lesson(
        "start",
        &[("Cargo.toml", CRATE), ("src/main.rs", "fn main() {}\n")],
    );
    project
        .lesson_with("greet", |state| {
            write(
                &state.join("src/main.rs"),
                "fn main() {\n    println!(\"hello {{}}\");\n}\n",
            );
            write(&state.join("run.sh"), "cargo run\n");
            set_executable(&state.join("run.sh"), true);
        })
        .with(
            "lesson.toml",
            "title = \"Say hello\"\nsummary = \"It speaks.\"\nadds = [\"greets\"]\n",
        );

    let run = project.run(&["build"]);
    assert!(
        run.ok().stdout.starts_with("2 lessons, 2 passed\n"),
        "{run:?}"
    );
    assert_has(
        &run.stderr,
        &[
            "Checking lesson 2 (greet): cargo test",
            "Passed lesson 1 (start)",
        ],
    );

    let second = snapshot(&project.path("dist/lesson-02"));
    let names = [
        "Cargo.toml",
        "DELIVERY.md",
        "NOTICE",
        "README.md",
        "SHA256SUMS",
        "data/names.txt",
        "run.sh",
        "src/main.rs",
    ];
    assert_eq!(second.keys().collect::<Vec<_>>(), names);
    assert_eq!(second["NOTICE"].0, b"Part 2 of Demo\n");
    assert_eq!(second["run.sh"].1, cfg!(unix));

    let delivery = project.read("dist/lesson-02/DELIVERY.md");
    assert_has(
        &delivery,
        &[
            "| Checked with | rustc 1.",
            "| Edition | 2024 |",
            "- It greets.",
            "- A greeting is not a promise.",
        ],
    );
    assert_has(
        &delivery,
        &[
            "| test | `cargo test` | `passed` |",
            "| demo | `cargo run -q` | `passed` |",
            "| host |  | `not_run` | No host was run. |",
        ],
    );
    assert!(!delivery.contains("silent"));
    let first = project.read("dist/lesson-01/DELIVERY.md");
    assert!(
        first.contains("- It is silent.") && !first.contains("greet"),
        "{first}"
    );
    assert_has(
        &project.read("dist/README.md"),
        &["| 2 | [Say hello](lesson-02/README.md) | It speaks. | [`passed`]"],
    );

    let (_, shipped) = lessonsmith::series::open_archive(&project.path("dist/demo.zip")).unwrap();
    for (path, (bytes, executable)) in &second {
        let file = shipped.get(&format!("lesson-02/{path}")).unwrap();
        assert_eq!((file.bytes(), file.executable), (&bytes[..], *executable));
    }
    if let Ok(sums) = Command::new("sha256sum")
        .args(["-c", "SHA256SUMS"])
        .current_dir(project.path("dist/lesson-02"))
        .output()
    {
        assert!(sums.status.success());
    }

    let before = fs::metadata(project.path("dist/demo.zip"))
        .unwrap()
        .modified()
        .unwrap();
    let again = project.run(&["build"]);
    assert_eq!(
        again.ok().stdout.replace('\\', "/"),
        "2 lessons, 2 passed (2 unchanged)\ndist/demo.zip is up to date\n"
    );
    assert_eq!(again.stderr, "");
    assert_eq!(
        fs::metadata(project.path("dist/demo.zip"))
            .unwrap()
            .modified()
            .unwrap(),
        before
    );
    assert_eq!(
        project
            .run(&["verify", "--json", "--archive", "dist/demo.zip"])
            .ok()
            .statuses(),
        ["passed", "passed"]
    );
}

#[test]
fn a_learner_with_a_global_target_folder_and_a_workspace_runs_each_lessons_own_program() {
    let project = Project::empty();
    project.run(&["init"]).ok();
    project.run(PREVIEW).ok();
    let workspace = project.beside("workspace");
    write(&workspace.join("Cargo.toml"), "[workspace]\n");
    let zip = fs::File::open(project.path("dist/course.zip")).unwrap();
    zip::ZipArchive::new(zip)
        .unwrap()
        .extract(&workspace)
        .unwrap();
    let printed = ["01", "02", "03", "01"].map(|number| {
        let mut cargo = Command::new("cargo");
        cargo
            .args(["run", "-q", "--locked"])
            .env("CARGO_TARGET_DIR", project.beside("global"));
        let output = cargo
            .current_dir(workspace.join(format!("course/lesson-{number}")))
            .output();
        Run::from(output.unwrap()).ok().stdout.clone()
    });
    assert_eq!([&printed[0], &printed[3]], ["Hello, world!\n"; 2]);
    assert!(printed[0] != printed[1] && printed[1] != printed[2] && printed[0] != printed[2]);
}

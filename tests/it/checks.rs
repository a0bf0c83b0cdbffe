//! What a check can declare, and what is reported of it.

use crate::support::{CRATE, MANIFEST, PREVIEW, Project, assert_has};

fn statuses(project: &Project) -> Vec<String> {
    let json = project.run(&["verify", "--json"]).json();
    let checks = json["lessons"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|lesson| lesson["checks"].as_array().unwrap());
    checks
        .map(|check| format!("{} {}", check["name"], check["status"]).replace('"', ""))
        .collect()
}

fn check(name: &str, rest: &str) -> String {
    format!("[[check]]\nname = \"{name}\"\n{rest}\n")
}

#[test]
fn a_failed_check_shows_the_compilers_message_and_writes_nothing() {
    let mut project = Project::new(&check("after", "run = \"git --version\""));
    project.lesson(
        "moved",
        &[
            ("Cargo.toml", CRATE),
            (
                "src/main.rs",
                "fn main() { let a = vec![1]; drop(a); drop(a); }\n",
            ),
        ],
    );
    let run = project.run(&["build"]);
    assert_has(
        &run.exits(1).stderr,
        &[
            "lesson 1 (moved): the check `build` exited with code 101",
            "$ cargo build",
            "error[E0382]",
            "src/main.rs:1:",
        ],
    );
    assert!(!project.path("dist").exists());
    assert_eq!(
        statuses(&project),
        ["build failed", "test not_run", "after not_run"]
    );

    project.with("lesson.toml", check("build", "fails = \"E0499\""));
    assert_has(
        &project.run(&["verify"]).exits(1).stderr,
        &["failed without printing `E0499`"],
    );
    project
        .with("lesson.toml", check("build", "fails = \"E0382\""))
        .run(&["build"])
        .ok();
    assert_eq!(
        statuses(&project),
        ["build passed", "test not_run", "after not_run"]
    );
    assert_has(
        &project.read("dist/lesson-01/DELIVERY.md"),
        &[
            "Must fail and print `E0382`.",
            "| test | `cargo test` | `not_run` | An earlier",
        ],
    );
    assert_has(
        &project.read("dist/lesson-01/README.md"),
        &["It fails on purpose"],
    );
}

#[test]
fn cargos_checks_come_with_a_manifest_and_go_only_by_name() {
    let mut project = Project::new(&check("test", "timeout = 300"));
    project.lesson("prose", &[("notes.md", "x\n")]);
    project
        .lesson("crate", &[("Cargo.toml", CRATE), ("src/lib.rs", "\n")])
        .with("lesson.toml", check("test", "skip = \"none yet\""));
    project.lesson_with("gone", |state| {
        std::fs::remove_file(state.join("Cargo.toml")).unwrap()
    });
    project.with(
        "lesson.toml",
        check("build", "skip = \"no crate\"") + &check("test", "skip = \"no crate\""),
    );
    assert_eq!(
        project.run(&["verify", "--json"]).ok().statuses(),
        ["not_run", "passed", "not_run"]
    );
    assert_eq!(
        statuses(&project),
        [
            "build passed",
            "test not_run",
            "build not_run",
            "test not_run"
        ]
    );
    assert_eq!(
        project.run(&["verify", "crate", "lesson-01"]).ok().stdout,
        "lesson-01  not_run  prose\nlesson-02  passed   crate\n2 lessons, 1 passed (1 unchanged), 1 not run\n"
    );
}

#[test]
fn a_check_that_must_fail_does_not_pass_otherwise() {
    let cases = [
        ("git --version", "succeeded, but it must fail"),
        (
            "no-such-program-here",
            "could not start `no-such-program-here`",
        ),
    ];
    for (run, message) in cases {
        let mut project = Project::new(&check("c", &format!("run = \"{run}\"\nfails = \"o\"")));
        assert_has(
            &project.lesson("one", &[]).run(&["verify"]).exits(1).stderr,
            &[message],
        );
    }
}

#[cfg(unix)]
#[test]
fn a_check_gets_its_input_and_only_the_variables_allowed() {
    let mut project = Project::new(&format!(
        "pass_env = [\"WANTED\"]\n{}",
        check(
            "c",
            "run = \"./show\"\nstdin = \"in put\"\nenv = { OWN = \"a b\" }"
        )
    ));
    project.lesson_with("one", |state| {
        crate::support::write(
            &state.join("show"),
            "#!/bin/sh\ncat; echo \"$OWN,$WANTED,$SECRET,$PWD\"\n",
        );
        crate::support::set_executable(&state.join("show"), true);
        crate::support::write(&state.join("in put"), "typed\n");
    });
    project.env("WANTED", "yes").env("SECRET", "no");
    let json = project.run(&["verify", "--json"]).ok().json();
    assert_eq!(
        json["lessons"][0]["checks"][0]["output"],
        "typed\na b,yes,,/path/to/lesson\n"
    );
    assert_eq!(
        json["lessons"][0]["checks"][0]["command"],
        "OWN='a b' ./show < 'in put'"
    );
}

#[test]
fn unchecked_lessons_say_so() {
    let mut project = Project::new("");
    project.lesson(
        "one",
        &[
            (
                "Cargo.toml",
                &format!("{CRATE}[dependencies]\ndep = \"1\"\n"),
            ),
            ("src/lib.rs", "broken\n"),
        ],
    );
    project
        .with("lesson.md", "{{ output(check=\"test\") }}")
        .run(PREVIEW)
        .ok();
    let delivery = project.read("dist/lesson-01/DELIVERY.md");
    assert_has(
        &delivery,
        &[
            "| Status | `not_run` |",
            "| build | `cargo build` | `not_run` |",
            "versions are not locked",
        ],
    );
    assert!(!delivery.contains("passed") && !project.read("dist/series.json").contains("passed"));
    assert_has(
        &project.read("dist/lesson-01/README.md"),
        &["$ cargo test\n```", "was not run"],
    );
}

#[test]
fn a_zip_changed_after_the_build_is_refused() {
    let mut project = Project::new(&check("c", "run = \"git --version\""));
    project.lesson("one", &[("a", "a\n")]).run(PREVIEW).ok();
    let (_, mut files) = lessonsmith::series::open_archive(&project.path("dist/demo.zip")).unwrap();
    files.remove("lesson-01/a");
    lessonsmith::archive::pack(
        &files,
        "demo",
        std::fs::File::create(project.path("changed.zip")).unwrap(),
    )
    .unwrap();
    project
        .run(&["verify", "--archive", "changed.zip"])
        .refused(&["lesson-01/a is not as series.json lists it"]);
    project
        .write("not.zip", MANIFEST)
        .run(&["verify", "--archive", "not.zip"])
        .refused(&["not a readable zip"]);
}

//! Lock files, against a registry that is a folder.

use lessonsmith::cargo::packages::locked;

use crate::support::{CRATE, Project, assert_has, write};

fn publish(project: &Project, name: &str, version: &str, dependencies: &str) {
    let folder = project.beside(&format!("vendor/{name}-{version}"));
    let manifest = format!(
        "[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n[dependencies]\n{dependencies}"
    );
    write(&folder.join("Cargo.toml"), manifest);
    write(&folder.join("src/lib.rs"), "");
    write(
        &folder.join(".cargo-checksum.json"),
        format!(
            "{{\"files\": {{}}, \"package\": \"{:0>64}\"}}",
            version.replace('.', "")
        ),
    );
}

fn manifest(name: &str, dependencies: &str) -> String {
    format!(
        "{}\n[dependencies]\n{dependencies}",
        CRATE.replace("demo", name)
    )
}

/// Three locked lessons, each with a name of its own. Every package has had a release since.
fn course() -> Project {
    let mut project = Project::new("[[check]]\nname = \"test\"\nskip = \"None.\"\n");
    project.with_registry("");
    let packages = [
        ("ant", ""),
        ("bee", "leg = \"1\""),
        ("cat", "leg = \"1\""),
        ("leg", ""),
        ("new", "leg = \"1\""),
    ];
    packages
        .iter()
        .for_each(|(name, needs)| publish(&project, name, "1.0.0", needs));
    let mut needs = String::new();
    for name in ["ant", "bee", "cat"] {
        needs += &format!("{name} = \"1\"\n");
        project.lesson(
            name,
            &[
                ("Cargo.toml", &manifest(&format!("with-{name}"), &needs)),
                ("src/lib.rs", ""),
            ],
        );
    }
    assert_has(
        &project.does("update").ok().stdout,
        &["No lesson has a Cargo.lock"],
    );
    assert_has(
        &project.does("update --lock").ok().stdout,
        &["Gave a Cargo.lock to lessons 1-3."],
    );
    packages
        .iter()
        .for_each(|(name, needs)| publish(&project, name, "1.1.0", needs));
    project
}

/// Each lesson's locked packages, as `name` and minor version.
fn chosen(project: &Project) -> Vec<String> {
    let names = |lock: &String| {
        let packages = locked(lock.as_bytes())
            .into_iter()
            .filter(|package| package.source.is_some());
        packages
            .map(|package| format!("{}{}", package.name, &package.version[2..3]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    project.versions("Cargo.lock").iter().map(names).collect()
}

#[test]
fn a_new_dependency_reaches_every_lock_and_moves_nothing_else() {
    let project = course();
    project
        .saves(
            "1",
            "Cargo.toml",
            manifest("with-ant", "ant = \"1\"\nnew = \"1\"\n"),
        )
        .ok();
    assert_eq!(
        chosen(&project),
        [
            "ant0 leg0 new1",
            "ant0 bee0 leg0 new1",
            "ant0 bee0 cat0 leg0 new1"
        ]
    );
    assert_eq!(
        project.read("work/Cargo.lock"),
        project.versions("Cargo.lock")[0]
    );
    project.does("verify").ok();
}

#[test]
fn a_dependency_brought_forward_or_taken_out_keeps_its_version() {
    let project = course();
    project
        .saves(
            "1",
            "Cargo.toml",
            manifest("with-ant", "ant = \"1\"\ncat = \"1\"\n"),
        )
        .ok();
    assert_eq!(
        chosen(&project),
        [
            "ant0 cat0 leg0",
            "ant0 bee0 cat0 leg0",
            "ant0 bee0 cat0 leg0"
        ]
    );
    project.does("undo").ok();
    project.does("remove bee").ok();
    assert_eq!(chosen(&project), ["ant0", "ant0 cat0 leg0"]);
    project.does("undo").ok();
    project.does("move cat --after 1").ok();
    assert_eq!(
        chosen(&project),
        ["ant0", "ant0 cat0 leg0", "ant0 bee0 cat0 leg0"]
    );
    project.does("verify").ok();
}

#[test]
fn update_moves_one_package_or_all_in_every_lesson() {
    let project = course();
    assert_has(
        &project.does("update leg").ok().stdout,
        &["  leg 1.0.0 -> 1.1.0\n", "lessons 2-3"],
    );
    assert_eq!(
        chosen(&project),
        ["ant0", "ant0 bee0 leg1", "ant0 bee0 cat0 leg1"]
    );
    project.does("update leg --precise 1.0.0").ok();
    project.does("update lge").refused(&["did you mean `leg`?"]);

    // What the last lesson cannot have, no lesson gets.
    project.does("edit 3").ok();
    project
        .replace("work/Cargo.toml", "ant = \"1\"", "ant = \"=1.0.0\"")
        .does("save")
        .ok();
    project.does("update").ok();
    assert_eq!(
        chosen(&project),
        ["ant0", "ant0 bee1 leg1", "ant0 bee1 cat1 leg1"]
    );
    assert_has(
        &project.does("update").ok().stdout,
        &["Nothing has changed."],
    );
}

#[test]
fn a_lock_that_cargo_cannot_write_stops_at_its_lesson() {
    let project = course();
    let before = project.stored();
    let stopped = project.saves(
        "1",
        "Cargo.toml",
        manifest("with-ant", "ant = \"1\"\nnone = \"1\"\n"),
    );
    assert_has(
        &stopped.exits(1).stdout,
        &["at lesson 1 (ant)", "Cargo.lock", "`none`", "--keep-locks"],
    );
    assert_eq!(project.stored(), before);
    project.does("save --keep-locks").ok();
    assert_eq!(
        chosen(&project),
        ["ant0", "ant0 bee0 leg0", "ant0 bee0 cat0 leg0"]
    );
}

#[test]
fn cargo_is_not_needed_for_an_edit_that_cannot_change_a_lock() {
    let mut project = course();
    project.env("PATH", "");
    project.does("edit 1").ok();
    project
        .replace(
            "work/Cargo.toml",
            "[workspace]",
            "[profile.dev]\ndebug = 0\n\n[workspace]",
        )
        .does("save")
        .ok();
    project.does("update").refused(&["cannot run cargo"]);
}

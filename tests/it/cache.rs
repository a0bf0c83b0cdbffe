//! What is reused between lessons and runs, and what never is.

use std::fs;

use crate::support::{CRATE, MANIFEST, Project, assert_has, snapshot, write};

const QUICK: &str = "[[check]]\nname = \"c\"\nrun = \"git --version\"\n";

fn cached(project: &Project) -> Vec<bool> {
    let json = project.run(&["verify", "--json"]).json();
    json["lessons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|lesson| lesson["cached"] == true)
        .collect()
}

fn quick(count: usize) -> Project {
    let mut project = Project::new(QUICK);
    (1..=count).for_each(|number| {
        project.lesson(&format!("step-{number}"), &[("a", &format!("{number}\n"))]);
    });
    project
}

fn with_dependency() -> (Project, impl Fn() -> usize) {
    let mut project = Project::new("");
    let log = project.with_registry("");
    for number in 1..=4 {
        let main = format!("fn main() {{ assert!(dep::answer() > {number}); }}\n");
        project.lesson(
            &format!("step-{number}"),
            &[
                (
                    "Cargo.toml",
                    &format!("{CRATE}[dependencies]\ndep = \"1\"\n"),
                ),
                ("src/main.rs", &main),
            ],
        );
    }
    (project, move || {
        fs::read_to_string(&log).unwrap().lines().count()
    })
}

#[test]
fn dependencies_are_built_once_and_again_only_if_damaged() {
    let (mut project, builds) = with_dependency();
    project.run(&["verify", "-j", "2"]).ok();
    assert_eq!(builds(), 1);
    project
        .lesson("more", &[("src/main.rs", "fn main() { dep::answer(); }\n")])
        .run(&["verify"])
        .ok();
    assert_eq!(builds(), 1);

    let cache = project.beside("cache");
    let built = snapshot(&cache)
        .into_keys()
        .filter(|path| path.contains("libdep-"));
    assert!(
        built
            .map(|path| write(&cache.join(path), "damaged"))
            .count()
            > 0
    );
    project
        .lesson(
            "last",
            &[(
                "src/main.rs",
                "fn main() { dep::answer(); dep::answer(); }\n",
            )],
        )
        .run(&["verify"])
        .ok();
    assert_eq!(builds(), 2);
}

#[test]
fn a_result_is_reused_until_something_that_bears_on_it_changes() {
    let mut project = quick(2);
    assert_eq!(cached(&project), [false, false]);
    project
        .with("lesson.md", "New words.")
        .with("lesson.toml", "title = \"New\"")
        .env("UNRELATED", "1");
    assert_eq!(cached(&project), [true, true]);
    let patch = project.read("lessons/02-step-2/changes.patch");
    project.with("changes.patch", patch.replace("+2", "+two"));
    assert_eq!(cached(&project), [true, false]);
    project.with(
        "lesson.toml",
        "[[check]]\nname = \"c\"\nenv = { A = \"1\" }",
    );
    assert_eq!(cached(&project), [true, false]);
    project.write("templates/lesson/new", "");
    assert_eq!(cached(&project), [false, false]);
    project.env("CC", "another");
    assert_eq!(cached(&project), [false, false]);
    project.write(
        "course.toml",
        format!("{MANIFEST}pass_env = [\"UNRELATED\"]\n{QUICK}"),
    );
    assert_eq!(cached(&project), [false, false]);
    project.env("UNRELATED", "2");
    assert_eq!(cached(&project), [false, false]);

    let receipts = project.beside("cache/receipts");
    for (name, (bytes, _)) in snapshot(&receipts) {
        write(
            &receipts.join(name),
            String::from_utf8(bytes)
                .unwrap()
                .replace("git version", "got version"),
        );
    }
    assert_eq!(cached(&project), [false, false]);
    project.with(
        "lesson.toml",
        "[[check]]\nname = \"c\"\nrun = \"git no-such-command\"",
    );
    assert_eq!(
        (cached(&project), cached(&project)),
        (vec![true, false], vec![true, false])
    );
}

#[cfg(unix)]
#[test]
fn another_compiler_or_program_is_another_result() {
    let mut project = Project::new("[[check]]\nname = \"c\"\nrun = \"tool\"\n");
    let bin = project.beside("bin");
    let install = |name: &str, says: &str| {
        write(&bin.join(name), format!("#!/bin/sh\necho {says}\n"));
        crate::support::set_executable(&bin.join(name), true);
    };
    install("tool", "one");
    install("rustc", "rustc 1.0");
    project.lesson("one", &[("a.rs", "\n")]).env("PATH", &bin);
    assert_eq!(
        (cached(&project), cached(&project)),
        (vec![false], vec![true])
    );
    install("tool", "two");
    assert_eq!(cached(&project), [false]);
    install("rustc", "rustc 2.0");
    assert_eq!(cached(&project), [false]);
}

#[test]
fn merged_shards_give_the_zip_of_one_run() {
    let (mut project, _) = with_dependency();
    project
        .with("lesson.md", "{{ output(check=\"test\") }}")
        .run(&["build", "--out", "whole"])
        .ok();
    let merged = project.beside("merged");
    let mut numbers = Vec::new();
    for shard in ["1/3", "2/3", "3/3"] {
        let cache = project.beside(&format!("shard-{}", &shard[..1]));
        let json = project
            .env("LESSONSMITH_CACHE_DIR", &cache)
            .run(&["verify", "--json", "--shard", shard])
            .ok()
            .json();
        numbers.extend(
            json["lessons"]
                .as_array()
                .unwrap()
                .iter()
                .map(|lesson| lesson["number"].as_u64().unwrap()),
        );
        snapshot(&cache.join("receipts"))
            .iter()
            .for_each(|(name, (bytes, _))| write(&merged.join("receipts").join(name), bytes));
    }
    assert_eq!(numbers, [1, 2, 3, 4]);
    assert_eq!(
        project
            .env("LESSONSMITH_CACHE_DIR", merged)
            .run(&["build"])
            .ok()
            .stderr,
        ""
    );
    assert!(
        fs::read(project.path("dist/demo.zip")).unwrap()
            == fs::read(project.path("whole/demo.zip")).unwrap()
    );
    project
        .run(&["verify", "--shard", "4/3"])
        .refused(&["K from 1 to N"]);
}

#[cfg(unix)]
#[test]
fn checks_take_turns_even_across_two_courses_at_once() {
    // The folder stands for a fixed port: only one check can have it.
    let shared = tempfile::TempDir::new().unwrap();
    let check = format!(
        "[[check]]\nname = \"c\"\nrun = \"sh -c 'mkdir {0} && sleep 0.05 && rmdir {0}'\"\n",
        shared.path().join("port").display()
    );
    let mut projects = [quick(4), quick(3)];
    for project in &mut projects {
        project
            .env("LESSONSMITH_CACHE_DIR", shared.path().join("cache"))
            .write("course.toml", format!("{MANIFEST}{check}"));
    }
    std::thread::scope(|scope| {
        for project in [&projects[0], &projects[0], &projects[1]] {
            scope.spawn(|| {
                project.run(&["build", "-j", "3"]).ok();
            });
        }
    });
}

#[cfg(unix)]
#[test]
fn a_compiler_wrapper_is_used() {
    let mut project = Project::new("");
    let (wrapper, log) = (project.beside("wrapper"), project.beside("log"));
    write(
        &wrapper,
        format!("#!/bin/sh\necho \"$@\" >> {}\nexec \"$@\"\n", log.display()),
    );
    crate::support::set_executable(&wrapper, true);
    project
        .lesson("one", &[("Cargo.toml", CRATE), ("src/lib.rs", "\n")])
        .env("RUSTC_WRAPPER", wrapper)
        .run(&["verify"])
        .ok();
    assert_has(&fs::read_to_string(log).unwrap(), &["--crate-name demo"]);
}

#[test]
fn the_cache_keeps_to_its_size_and_can_be_cleared() {
    let mut project = quick(1);
    let cache = project.beside("cache");
    write(&cache.join("lanes/old-0/kept/large"), vec![0; 2 << 20]);
    write(&cache.join("someone else's"), "kept");
    project
        .env("LESSONSMITH_CACHE_MIB", "1")
        .run(&["verify"])
        .ok();
    assert!(!cache.join("lanes/old-0").exists());
    assert_eq!(cached(&project), [true]);
    assert_has(
        &project.run(&["cache", "--clear"]).ok().stdout,
        &[": 0 B of at most 1.00 MiB"],
    );
    assert_eq!(cached(&project), [false]);
    assert!(cache.join("someone else's").exists());
}

//! Kills, interrupts, and checks that misbehave.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::properties::cases;
use crate::support::{CRATE, PREVIEW, Project, Run, assert_has, snapshot};

/// A check that starts a child, writes its id to a file, and then runs `then`.
fn with_child(then: &str, extra: &str) -> Project {
    let mut project = Project::new("");
    let check = format!(
        "[[check]]\nname = \"c\"\nrun = \"sh -c 'sleep 600 & echo $! > {}; {then}'\"\n{extra}",
        project.beside("pid").display()
    );
    project.lesson("one", &[]).with("lesson.toml", check);
    project
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn assert_child_ends(project: &Project) {
    let pid = fs::read_to_string(project.beside("pid")).unwrap();
    eventually("the child ended", || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", pid.trim()])
            .output()
            .unwrap()
            .stdout;
        state
            .trim_ascii()
            .first()
            .is_none_or(|state| *state == b'Z')
    });
}

fn start(project: &Project, args: &[&str]) -> Child {
    project
        .command(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn nothing_outlives_its_check() {
    let project = with_child("true", "");
    project.run(&["verify"]).ok();
    assert_child_ends(&project);
    let project = with_child("wait", "timeout = 2");
    assert_has(
        &project.run(&["verify"]).exits(1).stderr,
        &["timed out after 2 s"],
    );
    assert_child_ends(&project);
}

#[test]
fn nothing_outlives_an_interrupt_or_a_kill() {
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let mut project = with_child("sleep 0.2; touch ../../../../../started; wait", "");
        let build = start(&project, &["build"]);
        eventually("the check started", || project.beside("started").exists());
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} {}", build.id())])
            .status()
            .unwrap();
        assert_eq!(Run::from(build.wait_with_output().unwrap()).code, code);
        assert_child_ends(&project);
        assert!(!project.path("dist").exists());
        project
            .with("lesson.toml", "[[check]]\nname = \"c\"\nrun = \"true\"")
            .run(&["build"])
            .ok();
    }
}

#[test]
fn a_flood_keeps_its_start_and_its_end() {
    let mut project = Project::new(
        "[[check]]\nname = \"c\"\nrun = \"sh -c 'echo first; yes filler-filler-filler | head -c 50000000; echo last'\"",
    );
    let json = project
        .lesson("one", &[])
        .run(&["verify", "--json"])
        .ok()
        .json();
    let output = json["lessons"][0]["checks"][0]["output"].as_str().unwrap();
    assert!(
        output.starts_with("first\n")
            && output.ends_with("last\n")
            && output.contains("[…]")
            && output.len() < 1_100_000
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut project = Project::new("[[check]]\nname = \"c\"\nrun = \"true\"");
    project.lesson("one", &[("a", &"line\n".repeat(100_000))]);
    for args in [
        &["diff", "1"][..],
        &["list"],
        &["build"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = project
            .command(args)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(0), "{args:?}");
    }
}

#[test]
fn a_missing_cargo_is_named() {
    let mut project = Project::new("");
    project
        .lesson("one", &[("Cargo.toml", CRATE)])
        .env("PATH", "/nowhere")
        .refuses(&["needs cargo", "rustup"]);
    project.run(PREVIEW).ok();
}

#[test]
fn an_output_that_cannot_be_written_loses_nothing() {
    let mut project = Project::new("");
    project.lesson("one", &[("a", "a\n")]).run(PREVIEW).ok();
    let before = snapshot(&project.path("dist"));
    project.lesson("two", &[("b", &"large\n".repeat(100_000))]);
    // A limit on file size fails a write halfway, as a full disk does.
    let mut limited = Command::new("sh");
    limited
        .args([
            "-c",
            "trap '' XFSZ; ulimit -f 100; exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_lessonsmith"),
        ])
        .args(PREVIEW);
    let output = limited
        .current_dir(project.path(""))
        .env("LESSONSMITH_CACHE_DIR", project.beside("cache"))
        .output();
    Run::from(output.unwrap()).refused(&["cannot write"]);
    assert_eq!(snapshot(&project.path("dist")), before);
    project
        .write("file", "")
        .run(&[PREVIEW, &["--out", "file/dist"]].concat())
        .refused(&["cannot create"]);
    project.run(PREVIEW).ok();
}

#[test]
fn a_killed_build_leaves_a_whole_zip_and_the_next_one_finishes() {
    let mut project = Project::new("[[include]]\nfrom = \"data\"");
    (0..12).for_each(|number| {
        project.patch(&format!("step-{number}"), "");
    });
    let set_version = |version: usize| {
        lessonsmith::disk::remove(&project.path("data")).unwrap();
        (0..20).for_each(|file| {
            project.write(
                &format!("data/{}/{file}", (file + version) % 5),
                format!("{version} {file}\n"),
            );
        });
    };
    let visible = |out: &Path| {
        let mut files = snapshot(out);
        files.retain(|path, _| !path.starts_with('.'));
        files
    };
    let started = Instant::now();
    let references = [0, 1, 2].map(|version| {
        set_version(version);
        project.run(PREVIEW).ok();
        visible(&project.path("dist"))
    });
    let (duration, mut rng) = (started.elapsed() / 3, Rng::with_seed(3));
    for kill in cases(10) {
        set_version(rng.usize(..3));
        let mut build = start(&project, PREVIEW);
        std::thread::sleep(duration.mul_f64(rng.f64()));
        build.kill().unwrap();
        build.wait().unwrap();
        let zip = fs::read(project.path("dist/demo.zip")).unwrap();
        assert!(
            references.iter().any(|files| files["demo.zip"].0 == zip),
            "kill {kill}"
        );
        let version = rng.usize(..3);
        set_version(version);
        project.run(PREVIEW).ok();
        assert!(
            visible(&project.path("dist")) == references[version],
            "kill {kill}"
        );
    }
}

//! Kills, commands that run at once, and a disk that refuses.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;

use super::properties::{history, staged};
use crate::properties::{cases, lay_out};
use crate::support::{Files, Project, snapshot};

/// Thirty lessons that each add a file, and grow one that they share.
fn course() -> Project {
    let project = Project::empty();
    let (mut files, mut states) = (
        Files::from([("f".into(), (b"top\n.\n".to_vec(), false))]),
        Vec::new(),
    );
    for number in 0..30 {
        files
            .get_mut("f")
            .unwrap()
            .0
            .extend(format!("{number}\n").bytes());
        files.insert(
            format!("file{number}"),
            (format!("{number}\n").into(), false),
        );
        states.push(files.clone());
    }
    project.does(&staged(&project, &states)).ok();
    project
}

fn spawn(project: &Project, command: &str) -> Child {
    let mut command = project.command(&command.split(' ').collect::<Vec<_>>());
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Kills `command` at random moments, half of them just after its journal appears. Each time, the
/// next command must find the old course or the new, and running it again must give the new.
fn survives_kills(project: &Project, command: &str) {
    let seen = || {
        (
            project.does("status").stdout,
            project.stored(),
            snapshot(&project.path("work")),
        )
    };
    fs::create_dir_all(project.path("work")).unwrap();
    let (old, start) = (seen(), snapshot(&project.path("")));
    let began = Instant::now();
    let code = project.does(command).code;
    let (whole, new) = (began.elapsed(), seen());
    assert_ne!(old, new);
    let (mut olds, mut journals) = (0, 0);
    for seed in cases(10) {
        lay_out(&project.path(""), &start);
        fs::create_dir_all(project.path("work")).unwrap();
        let (rng, journal) = (
            &mut Rng::with_seed(seed),
            project.path(".lessonsmith/journal"),
        );
        let mut child = spawn(project, command);
        if seed % 2 == 0 {
            while !journal.exists() && child.try_wait().unwrap().is_none() {
                thread::sleep(Duration::from_micros(50));
            }
            thread::sleep(Duration::from_micros(rng.u64(..1500)));
        } else {
            thread::sleep(whole.mul_f64(rng.f64()));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        journals += usize::from(journal.exists());
        let listed = project.does("list");
        assert!(
            listed.code == Some(0) || listed.stderr.contains("no course.toml"),
            "{listed:?}"
        );
        if project.stored() == old.1 && seen() == old {
            olds += 1;
            assert_eq!(project.does(command).code, code);
        }
        assert_eq!(seen(), new, "seed {seed}");
        assert!(!project.path(".lessonsmith/kept").exists());
    }
    println!(
        "{command:.20}: {} kills, {olds} left the old course, {journals} left a journal",
        cases(10).end
    );
}

#[test]
fn a_killed_save_leaves_the_old_course_or_the_new() {
    let project = course();
    project.does("edit 1").ok();
    survives_kills(project.replace("work/f", "top", "a\nlonger\ntop"), "save");
}

#[test]
fn a_save_killed_on_its_way_to_a_conflict_leaves_one_lesson_in_work() {
    let project = course();
    project.does("edit 1").ok();
    survives_kills(project.write("work/file29", "early\n"), "save");
}

#[test]
fn a_killed_move_leaves_the_old_course_or_the_new() {
    let project = course();
    project.does("add extra").ok();
    project.write("work/extra", "extra\n").does("save").ok();
    survives_kills(&project, "move extra --after 0");
}

#[test]
fn a_killed_import_leaves_no_course_or_all_of_it() {
    let project = Project::empty();
    survives_kills(
        &project,
        &staged(&project, &history(&mut Rng::with_seed(1), 30)),
    );
}

#[test]
fn commands_that_run_at_once_take_turns() {
    let project = course();
    let writers = (1..=6).map(|number| format!("remove s{number} --keep-changes"));
    let commands = writers.flat_map(|writer| [writer, "list".into()]);
    let children: Vec<_> = commands.map(|command| spawn(&project, &command)).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let expected: Vec<_> = (7..=30)
        .map(|number| snapshot(&project.beside(&format!("steps/s{number}"))))
        .collect();
    assert_eq!(project.sources(), expected);
}

#[test]
fn a_full_disk_changes_nothing() {
    let project = course();
    project.does("edit 1").ok();
    project.write("work/big", "line\n".repeat(10_000));
    let before = (project.stored(), snapshot(&project.path("work")));
    // A limit on file size fails a write as a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" save",
        env!("CARGO_BIN_EXE_lessonsmith"),
    ]);
    let run: crate::support::Run = limited
        .current_dir(project.path(""))
        .output()
        .unwrap()
        .into();
    run.refused(&["cannot write", "nothing was changed"]);
    assert_eq!((project.stored(), snapshot(&project.path("work"))), before);
    project.does("save").ok();
}

#[test]
fn reading_a_course_writes_nothing_into_it() {
    let project = super::series("f", &["f\n"]);
    for command in ["list", "status", "diff 1", "export --folders ../out"] {
        project.does(command).ok();
    }
    assert!(!project.path(".lessonsmith").exists());
}

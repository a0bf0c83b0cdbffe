//! Seeded random histories. `LESSONSMITH_CASES=N` runs N times as many.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use lessonsmith::tree::{File, RelPath, Tree};

use super::merging::merge_trees;
use crate::properties::{cases, lay_out, mutated};
use crate::support::{Files, Project, git, git_command, snapshot};

/// Lines as in code: some unique, and many that repeat.
fn code(rng: &mut Rng, count: usize) -> Vec<String> {
    let line = |_| match rng.u8(..8) {
        0 => "\n".to_owned(),
        1 => "}\n".to_owned(),
        _ => format!("call({});\n", rng.u64(..)),
    };
    (0..count).map(line).collect()
}

fn changed(rng: &mut Rng, old: &[u8]) -> Vec<u8> {
    let mut lines: Vec<String> = String::from_utf8_lossy(old)
        .split_inclusive('\n')
        .map(str::to_owned)
        .collect();
    for _ in 0..rng.usize(1..3) {
        let (at, count) = (rng.usize(..=lines.len()), rng.usize(..4));
        lines.splice(at..lines.len().min(at + rng.usize(..3)), code(rng, count));
    }
    lines.concat().into()
}

/// A step such as an author takes: mostly edits, sometimes a new file, a rename or a deletion.
fn step(rng: &mut Rng, old: &Files) -> Files {
    let mut files = old.clone();
    for _ in 0..rng.usize(1..3) {
        let (name, fresh) = (
            files.keys().nth(rng.usize(..files.len())).unwrap().clone(),
            format!("f{}", rng.u32(..)),
        );
        let (bytes, executable) = files.remove(&name).unwrap();
        match rng.u8(..16) {
            0 if !files.is_empty() => {}
            1 => files.extend([(fresh, (changed(rng, &bytes), executable))]),
            2 => files.extend([
                (name, (bytes, executable)),
                (fresh, (code(rng, 30).concat().into(), false)),
            ]),
            3 => files.extend([(name, (bytes, executable ^ cfg!(unix)))]),
            _ => files.extend([(name, (changed(rng, &bytes), executable))]),
        }
    }
    files
}

fn start(rng: &mut Rng) -> Files {
    ["a", "b"]
        .map(|name| (name.to_owned(), (code(rng, 40).concat().into(), false)))
        .into()
}

pub fn history(rng: &mut Rng, count: usize) -> Vec<Files> {
    std::iter::successors(Some(start(rng)), |last| Some(step(rng, last)))
        .take(count)
        .collect()
}

/// Lays the states out beside the course, and returns the command that imports them.
pub fn staged(project: &Project, states: &[Files]) -> String {
    let mut command = "import --folders".to_owned();
    for (files, number) in states.iter().zip(1..) {
        let folder = project.beside(&format!("steps/s{number}"));
        fs::create_dir_all(&folder).unwrap();
        lay_out(&folder, files);
        command += &format!(" ../steps/s{number}");
    }
    command
}

fn trees(repository: &Path) -> Vec<u8> {
    git(repository, &["log", "--format=%T"])
}

#[track_caller]
fn assert_git_applies_every_patch(project: &Project) {
    let scratch = tempfile::tempdir().unwrap();
    git(scratch.path(), &["init", "-q"]);
    for (folder, source) in project.folders().iter().zip(project.sources()) {
        let patch = project.path(&format!("lessons/{folder}/changes.patch"));
        if patch.exists() {
            git(scratch.path(), &["apply", patch.to_str().unwrap()]);
        }
        assert_eq!(snapshot(scratch.path()), source, "{folder}");
    }
}

#[test]
fn what_git_rebase_carries_cleanly_save_carries_to_the_same_trees() {
    let (mut both, mut only_ours) = (0, 0);
    for seed in cases(24) {
        let (rng, project) = (&mut Rng::with_seed(seed), Project::empty());
        let states = history(rng, 6);
        project.does(&staged(&project, &states)).ok();
        project.does("export --git ../theirs").ok();
        let (number, repository) = (rng.usize(1..4), project.beside("theirs"));
        let (edit, tag) = (
            step(rng, &states[number - 1]),
            format!("lesson-{number:02}"),
        );

        git(&repository, &["checkout", "-q", &tag]);
        lay_out(&repository, &edit);
        git(&repository, &["add", "-A"]);
        git(
            &repository,
            &["commit", "-q", "--amend", "--allow-empty", "--no-edit"],
        );
        let rebase = [
            "rebase",
            "--empty=keep",
            "--reapply-cherry-picks",
            "--onto",
            "HEAD",
            &tag,
            "main",
        ];
        let is_rebased = git_command(&repository, &rebase)
            .output()
            .unwrap()
            .status
            .success();

        project.run(&["edit", &tag]).ok();
        lay_out(&project.path("work"), &edit);
        let saved = project.does("save");
        if is_rebased {
            assert_eq!(saved.code, Some(0), "seed {seed}: {saved:?}");
            project.does("export --git ../ours").ok();
            assert_eq!(
                trees(&project.beside("ours")),
                trees(&repository),
                "seed {seed}"
            );
            both += 1;
        } else {
            assert!(matches!(saved.code, Some(0 | 1)), "seed {seed}: {saved:?}");
            only_ours += usize::from(saved.code == Some(0));
        }
    }
    println!("{both} carried by both, {only_ours} more by lessonsmith alone");
    assert!(both >= cases(24).count() / 4);
}

#[test]
fn git_applies_what_any_command_writes_and_undo_restores_every_byte() {
    for seed in cases(10) {
        let (rng, project) = (&mut Rng::with_seed(seed), Project::empty());
        let mut states = vec![mutated(rng, &Files::new())];
        (1..5).for_each(|at| states.push(mutated(rng, &states[at - 1])));
        project.does(&staged(&project, &states)).ok();
        assert_eq!(project.sources(), states, "seed {seed}");
        let mut past = vec![project.stored()];
        for round in 0..4 {
            let [a, b] = [(); 2].map(|()| rng.usize(1..=project.folders().len()));
            let command = match rng.u8(..4) {
                0 => format!("add new{round} --after {a}"),
                1 if a != b => format!("move {a} --after {b}"),
                2 => format!("remove {a}"),
                _ => format!("edit {a}"),
            };
            let mut run = project.does(&command);
            if command.starts_with(['a', 'e']) {
                lay_out(
                    &project.path("work"),
                    &mutated(rng, &snapshot(&project.path("work"))),
                );
                run = project.does("save");
            }
            while run.code == Some(1) {
                assert_eq!(&project.stored(), past.last().unwrap(), "seed {seed}");
                lay_out(&project.path("work"), &mutated(rng, &Files::new()));
                run = project.does("save");
            }
            if run.code != Some(0) {
                run.refused(&["work/ is empty"]);
                project.does("abort").ok();
            }
            assert_git_applies_every_patch(&project);
            past.push(project.stored());
        }
        past.dedup();
        past.pop();
        for expected in past.iter().rev() {
            project.does("undo").ok();
            assert_eq!(&project.stored(), expected, "seed {seed}");
        }
    }
}

#[test]
fn a_merge_never_loses_a_line_that_either_side_wrote() {
    let lines = |tree: &Tree| -> Vec<String> {
        let texts = tree.iter().map(|(_, file)| file.blob.text().unwrap());
        texts
            .flat_map(str::lines)
            .filter(|line| line.starts_with("call"))
            .map(str::to_owned)
            .collect()
    };
    for seed in cases(1000) {
        let rng = &mut Rng::with_seed(seed);
        let base = start(rng);
        let sides = [&base, &step(rng, &base), &step(rng, &base)].map(|files| {
            let files = files
                .iter()
                .map(|(path, (bytes, _))| (RelPath::known(path), File::new(bytes.clone())));
            files.collect::<Tree>()
        });
        let merged = merge_trees(sides.each_ref());
        let ([base, ours, theirs], result) = (sides.each_ref().map(lines), lines(&merged.tree));
        for line in base.iter().chain(&ours).chain(&theirs) {
            let is_wanted = !base.contains(line) || (ours.contains(line) && theirs.contains(line));
            let count = result.iter().filter(|kept| *kept == line).count();
            if merged.conflicts.is_empty() {
                assert_eq!(count, usize::from(is_wanted), "seed {seed}: {line}");
            } else {
                assert!(count >= usize::from(is_wanted), "seed {seed}: {line}");
            }
        }
    }
}

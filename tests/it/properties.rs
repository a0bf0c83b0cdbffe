//! Seeded random trees and patches, against git. `LESSONSMITH_CASES` multiplies the counts.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use lessonsmith::patch;
use lessonsmith::tree::{File, RelPath, Tree};

use crate::support::{Files, Project, git, set_executable, snapshot, write};

const NAMES: [&str; 10] = [
    "a",
    "a/b",
    "a/b/c.rs",
    "b c.txt",
    "x b/y.txt",
    "日本語.txt",
    "src/main.rs",
    "src/lib.rs",
    "-dash",
    "é/ü.bin",
];
const LINES: [&[u8]; 14] = [
    b"\n",
    b"}\n",
    b"fn main() {\n",
    b"    call();\n",
    b"-- sql\n",
    b"++ plus\n",
    b"@@ -1 +1 @@\n",
    b"crlf\r\n",
    b"\r\n",
    b"caf\xe9\n",
    b"\\ No newline at end of file\n",
    b"diff --git a/a b/a\n",
    b"```\n",
    b" \n",
];

pub fn cases(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("LESSONSMITH_CASES").map_or(1, |factor| factor.parse().unwrap())
}

fn edited(rng: &mut Rng, old: &[u8]) -> Vec<u8> {
    let mut lines: Vec<Vec<u8>> = old
        .split_inclusive(|byte| *byte == b'\n')
        .map(<[u8]>::to_vec)
        .collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=lines.len());
        let end = lines.len().min(at + rng.usize(..3));
        let line = |_| match rng.u8(..60) {
            0 => (0..rng.usize(..300))
                .map(|_| rng.u8(..))
                .chain([0])
                .collect(),
            1..20 => format!("line {}\n", rng.u16(..)).into_bytes(),
            _ => LINES[rng.usize(..LINES.len())].to_vec(),
        };
        let count = old.len() % 7 + usize::from(old.is_empty()) * 20;
        lines.splice(at..end, (0..count).map(line).collect::<Vec<_>>());
    }
    let mut new = lines.concat();
    match rng.u8(..20) {
        0 => new.clear(),
        1..5 => drop(new.pop()),
        _ => {}
    }
    new
}

/// The next state of a random history.
pub fn mutated(rng: &mut Rng, old: &Files) -> Files {
    let mut files = old.clone();
    for _ in 0..rng.usize(1..6) {
        let name = NAMES[rng.usize(..NAMES.len())];
        let other = files
            .keys()
            .nth(rng.usize(..=files.len()))
            .cloned()
            .unwrap_or_default();
        let (mut bytes, mut executable) = match rng.u8(..8) {
            0 => files.remove(&other),
            1 => files.get(&other).cloned(),
            2 => {
                files.remove(&other);
                continue;
            }
            _ => files.get(name).cloned(),
        }
        .unwrap_or_default();
        if rng.u8(..4) > 0 {
            bytes = edited(rng, &bytes);
        }
        executable ^= cfg!(unix) && rng.u8(..6) == 0;
        files.retain(|path, _| {
            !path.starts_with(&format!("{name}/")) && !name.starts_with(&format!("{path}/"))
        });
        files.insert(name.to_owned(), (bytes, executable));
    }
    files
}

pub fn lay_out(root: &Path, files: &Files) {
    for entry in fs::read_dir(root)
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name() != ".git")
    {
        lessonsmith::disk::remove(&entry.path()).unwrap();
    }
    for (path, (bytes, executable)) in files {
        write(&root.join(path), bytes);
        set_executable(&root.join(path), *executable);
    }
}

fn tree(files: &Files) -> Tree {
    let file = |(bytes, executable): &(Vec<u8>, bool)| File {
        executable: *executable,
        ..File::new(bytes.clone())
    };
    files
        .iter()
        .map(|(path, content)| (RelPath::new(path).unwrap(), file(content)))
        .collect()
}

#[test]
fn gits_diff_of_two_random_trees_gives_the_second() {
    let options: [&[&str]; 5] = [
        &["-M"],
        &["-C", "--find-copies-harder"],
        &["--no-renames"],
        &["-B", "--no-renames"],
        &["-U1", "--patience"],
    ];
    for seed in cases(4) {
        let mut rng = Rng::with_seed(seed);
        let mut project = Project::new("");
        let repository = project.beside("repository");
        fs::create_dir(&repository).unwrap();
        git(&repository, &["init", "-q"]);
        let mut states = vec![Files::new()];
        for step in 0..40 {
            states.push(mutated(&mut rng, &states[step]));
            lay_out(&repository, &states[step + 1]);
            git(&repository, &["add", "-A"]);
            let diff = [
                &["diff", "--cached", "--binary"],
                options[step % options.len()],
            ]
            .concat();
            project.patch(&format!("step-{step}"), git(&repository, &diff));
            git(&repository, &["commit", "-qm", "step", "--allow-empty"]);
        }
        project.state(1);
        for (number, state) in states.iter().enumerate().skip(1) {
            let mut delivered = snapshot(&project.path(&format!("dist/lesson-{number:02}")));
            delivered.retain(|path, _| NAMES.contains(&path.as_str()));
            assert_eq!(&delivered, state, "seed {seed}, lesson {number}");
        }
    }
}

#[test]
fn git_and_we_both_apply_every_patch_we_write() {
    let project = Project::empty();
    let root = project.path("");
    git(&root, &["init", "-q"]);
    let (mut rng, mut old) = (Rng::with_seed(7), Files::new());
    for case in cases(200) {
        let new = mutated(&mut rng, &old);
        let written = patch::write(&tree(&old), &tree(&new));
        assert_eq!(
            patch::apply("written", &written, &tree(&old)).unwrap(),
            tree(&new),
            "case {case}"
        );
        write(&project.beside("written.patch"), &written);
        git(&root, &["apply", "--allow-empty", "../written.patch"]);
        assert_eq!(snapshot(&root), new, "case {case}");
        old = new;
    }
}

#[test]
fn a_damaged_patch_is_applied_or_explained() {
    let (mut rng, mut old) = (Rng::with_seed(11), Files::new());
    let mut refused = 0;
    for _ in cases(2000) {
        let new = mutated(&mut rng, &old);
        let mut damaged = patch::write(&tree(&old), &tree(&new));
        let at = rng.usize(..=damaged.len());
        let end = damaged.len().min(at + rng.usize(..20));
        damaged.splice(
            at..end,
            LINES[rng.usize(..LINES.len())]
                .iter()
                .copied()
                .take(rng.usize(..20)),
        );
        if let Err(error) = patch::apply("damaged.patch", &damaged, &tree(&old)) {
            assert!(error.to_string().contains("damaged.patch:"), "{error}");
            refused += 1;
        }
        old = new;
    }
    assert!(refused > 1000, "{refused}");
}

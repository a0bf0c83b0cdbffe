//! Writes the lessons out as folders, or as one tagged commit each.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::git;
use crate::course::Lesson;
use crate::diagnostic::{Cannot, Error, Result};
use crate::tree::{Blob, Tree};
use crate::{disk, patch};

pub fn export_folders(lessons: &[(&Lesson, Tree)], out: &Path) -> Result<()> {
    fill(out, || {
        (lessons.par_iter())
            .try_for_each(|(lesson, files)| disk::write_tree(&lesson.folder.under(out), files))
    })
}

pub fn export_git(lessons: &[(&Lesson, Tree)], out: &Path) -> Result<()> {
    fill(out, || {
        git::run(out, &["init", "--quiet", "--initial-branch=main"], None)?;
        let identity = git::run(out, &["var", "GIT_COMMITTER_IDENT"], None).unwrap_or_else(|_| {
            let now = std::time::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_secs();
            format!("lessonsmith <> {now} +0000")
        });
        let stream = Blob::new(stream(lessons, identity.trim()));
        git::run(out, &["fast-import", "--quiet"], Some(stream))?;
        git::run(
            out,
            &["-c", "core.autocrlf=false", "reset", "--quiet", "--hard"],
            None,
        )
        .map(drop)
    })
}

/// Lets `write` fill a new or empty folder, and leaves it empty if that fails.
fn fill(out: &Path, write: impl FnOnce() -> Result<()>) -> Result<()> {
    fs::create_dir_all(out).cannot("create", out)?;
    let entries = || fs::read_dir(out).cannot("read", out);
    if entries()?.next().is_some() {
        return Err(Error::new(format!("{} is not empty", out.display())).help("name a new folder"));
    }
    write().or_else(|error| {
        entries()?
            .flatten()
            .try_for_each(|entry| disk::remove(&entry.path()))?;
        Err(error)
    })
}

/// The input of `git fast-import`, which stores bytes as they are, whatever git's settings.
fn stream(lessons: &[(&Lesson, Tree)], identity: &str) -> Vec<u8> {
    let data = |out: &mut Vec<u8>, head: String, bytes: &[u8]| {
        out.extend(format!("{head}\ndata {}\n", bytes.len()).bytes());
        out.extend_from_slice(bytes);
        out.push(b'\n');
    };
    let quoted = |path: &str| format!("\"{}\"", path.replace('"', "\\\"").replace('\n', "\\n"));
    let (mut out, mut marks, mut before) = (Vec::new(), HashMap::new(), &Tree::default());
    for (lesson, files) in lessons {
        let (mut removals, mut writes) = (String::new(), String::new());
        for change in patch::changes(before, files) {
            if let Some((path, _)) = change.old {
                removals += &format!("D {}\n", quoted(path));
            }
            if let Some((path, file)) = change.new {
                let next = marks.len() + 1;
                let mark = marks.entry(file.blob.hash()).or_insert_with(|| {
                    data(&mut out, format!("blob\nmark :{next}"), file.bytes());
                    next
                });
                let mode = if file.executable { 755 } else { 644 };
                writes += &format!("M 100{mode} :{mark} {}\n", quoted(path));
            }
        }
        let message = format!("{}\n\n{}", lesson.title, lesson.manifest.summary);
        let head = format!("commit refs/heads/main\ncommitter {identity}");
        data(&mut out, head, format!("{}\n", message.trim()).as_bytes());
        let tag = format!("reset refs/tags/{}\nfrom refs/heads/main\n", lesson.folder);
        out.extend(format!("{removals}{writes}\n{tag}\n").bytes());
        before = files;
    }
    out
}

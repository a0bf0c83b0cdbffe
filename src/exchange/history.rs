//! A course kept as commits.

use std::path::Path;

use super::objects::Objects;
use super::{Excluded, Source, State, git};
use crate::diagnostic::{Cannot, Error, Result};
use crate::limits;

pub struct Revisions<'a> {
    /// Ranges, or single tags, branches and commits. None means all that leads to HEAD.
    pub names: &'a [String],
    /// Whether a single name stands for all that leads to it.
    pub history: bool,
    /// Whether numbered tags and branches stay in the order given.
    pub in_order: bool,
}

/// When `repository` is a folder inside a work tree, only that folder is read.
pub fn read_history(
    repository: &Path,
    revisions: &Revisions,
    excluded: &Excluded,
) -> Result<Source> {
    (dunce::canonicalize(repository).cannot("open", repository)).map_err(|error| {
        error.help("`--git` takes a folder on this machine; `git clone` makes one")
    })?;
    let prefix = git::run(repository, &["rev-parse", "--show-prefix"], None)?;
    let prefix = prefix.trim_end_matches(['\n', '/']);
    let mut objects = Objects::open(repository, excluded)?;
    let mut states: Vec<State> = Vec::new();
    for commit in commits(repository, revisions)? {
        let (title, files) = (objects.commit(&commit, prefix))
            .map_err(|error| error.within(format_args!("commit {commit:.10}")))?;
        let is_elsewhere = states
            .last()
            .map_or(files.is_empty(), |last| last.files == files);
        if prefix.is_empty() || !is_elsewhere {
            let name = title.clone();
            states.push(State { name, title, files });
        }
    }
    if states.is_empty() {
        return Err(Error::new(format!(
            "{} has no commits to import there",
            repository.display()
        ))
        .help("a range is written OLDER..NEWER, and leaves out OLDER"));
    }
    Ok(Source {
        states,
        skipped: std::mem::take(&mut objects.skipped),
    })
}

fn commits(repository: &Path, revisions: &Revisions) -> Result<Vec<String>> {
    let run = |arguments: &[&str]| -> Result<Vec<String>> {
        Ok(git::run(repository, arguments, None)?
            .lines()
            .map(str::to_owned)
            .collect())
    };
    let mut names = Vec::new();
    for name in revisions.names {
        if !name.contains(['*', '?']) {
            names.push(name.clone());
            continue;
        }
        let patterns = ["tags", "heads"].map(|kind| format!("refs/{kind}/{name}"));
        let mut found = run(&[
            "for-each-ref",
            "--format=%(refname:short)",
            &patterns[0],
            &patterns[1],
        ])?;
        if found.is_empty() {
            return Err(Error::new(format!("no tag or branch matches `{name}`")));
        }
        alphanumeric_sort::sort_str_slice(&mut found);
        names.extend(found);
    }
    // `v0.9 v0.10` have an order of their own, which `start middle end` and hashes do not.
    if !revisions.in_order
        && names.len() > 1
        && names
            .iter()
            .all(|name| name.contains(|c: char| c.is_ascii_digit()))
    {
        let refs = run(&["for-each-ref", "--format=%(refname:short)%0a%(refname)"])?;
        if names.iter().all(|name| refs.contains(name)) {
            alphanumeric_sort::sort_str_slice(&mut names);
        }
    }
    let is_history = revisions.history || names.is_empty();
    names.extend(names.is_empty().then(|| "HEAD".to_owned()));
    let (mut commits, too_many) = (Vec::new(), limits::LESSONS.get() + 1);
    for name in &names {
        let count = format!(
            "--max-count={}",
            if is_history || name.contains("..") {
                too_many
            } else {
                1
            }
        );
        commits.extend(run(&[
            "rev-list",
            "--first-parent",
            "--reverse",
            &count,
            "--end-of-options",
            name,
            "--",
        ])?);
        limits::LESSONS.check(commits.len() as u64, "the number of lessons")?;
    }
    Ok(commits)
}

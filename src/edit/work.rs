//! Reads `work/`, telling the lesson from what tools leave around it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::session::Open;
use crate::cargo::resolve;
use crate::course::layout::WORK;
use crate::diagnostic::Result;
use crate::disk::{self, Walk};
use crate::transaction::Transaction;
use crate::tree::{File, RelPath, Tree};
use crate::{limits, patch};

/// Ignored unless a .gitignore brings them back with `!`.
const IGNORED: &str = ".idea/\n.vscode/\nnode_modules/\n.venv/\n*.orig\n*.rej\n*.rs.bk\n";

#[derive(Default)]
pub struct Scan {
    pub files: Tree,
    /// Locks that cargo made for a lesson that has none.
    pub left: Tree,
    pub ignored: Vec<RelPath>,
    pub links: Vec<RelPath>,
}

impl Scan {
    pub fn read(transaction: &Transaction, open: &Open) -> Result<Self> {
        let (work, put) = (transaction.root.join(WORK), open.files());
        if !work.exists() {
            return Ok(Self::default());
        }
        let found = Mutex::new((Self::default(), Rules::default()));
        let skip = |entry: &Path, is_folder: bool| {
            let (scan, rules) = &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
            let Ok(path) = RelPath::from_path(entry) else {
                return disk::is_dropping(&work, entry, is_folder);
            };
            let is_known = if is_folder {
                put.has_folder(&path)
            } else {
                put.contains(&path)
            };
            let list = if !is_known && is_in_dropping(&work, &path, is_folder) {
                return true;
            } else if !is_known
                && rules.ignore(&path, is_folder, |name| fs::read(work.join(name)).ok())
            {
                &mut scan.ignored
            } else if work.join(entry).is_symlink() {
                &mut scan.links
            } else {
                return false;
            };
            list.push(path);
            true
        };
        let walk = Walk {
            within: std::slice::from_ref(&work),
            skip: &skip,
            file_limit: limits::FILE,
        };
        let mut files = disk::read_tree(&work, &walk)?;
        let (mut scan, _) = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        if !transaction.has_exec_bits() {
            files = with_modes_of(&put, &files);
        }
        files.retain(|path, file| {
            let is_left = resolve::manifest_of(path).is_some_and(|manifest| {
                !put.contains(path) && (put.contains(&manifest) || !open.takes_locks)
            });
            scan.left
                .extend(is_left.then(|| (path.clone(), file.clone())));
            !is_left
        });
        Ok(Self { files, ..scan })
    }
}

/// A dropping's folder is entered when the lesson has a file in it.
fn is_in_dropping(work: &Path, path: &RelPath, is_folder: bool) -> bool {
    let mut entries = path
        .folders()
        .map(|folder| (folder, true))
        .chain([(path.as_str(), is_folder)]);
    entries.any(|(entry, is_folder)| disk::is_dropping(work, Path::new(entry), is_folder))
}

/// Where the disk has no exec bits, each file keeps the one it had, also through a rename.
fn with_modes_of(known: &Tree, files: &Tree) -> Tree {
    let mut modes = files.clone();
    for change in patch::changes(known, files) {
        if let Some((path, file)) = change.new {
            let executable = change.old.is_some_and(|(_, old)| old.executable);
            let blob = file.blob.clone();
            modes.insert(path.clone(), File { blob, executable });
        }
    }
    modes
}

/// Of `entries`, those that `lesson` would take for new files of its own.
pub fn strays(root: &Path, entries: &[RelPath], lesson: &Tree) -> Vec<RelPath> {
    let (work, mut rules) = (root.join(WORK), Rules::default());
    let is_stray = |path: &&RelPath| {
        let is_folder = path.under(&work).is_dir();
        !is_in_dropping(&work, path, is_folder)
            && !rules.ignore(path, is_folder, |name| {
                Some(lesson.get(name)?.bytes().to_vec())
            })
    };
    entries.iter().filter(is_stray).cloned().collect()
}

/// The files and folders directly in `work/`.
pub fn entries(root: &Path) -> Vec<RelPath> {
    let found = fs::read_dir(root.join(WORK))
        .into_iter()
        .flatten()
        .flatten();
    found
        .filter_map(|entry| RelPath::from_path(&PathBuf::from(entry.file_name())).ok())
        .collect()
}

/// The lesson's own .gitignore files, by folder. Per-machine rules play no part, so that two
/// authors save the same files.
#[derive(Default)]
struct Rules(HashMap<String, Gitignore>);

impl Rules {
    fn ignore(
        &mut self,
        path: &RelPath,
        is_folder: bool,
        read: impl Fn(&str) -> Option<Vec<u8>>,
    ) -> bool {
        // The nearest .gitignore that has an opinion decides.
        let folders = path.folders().rev().map(|folder| format!("{folder}/"));
        for folder in folders.chain([String::new()]) {
            let rest = &path[folder.len()..];
            let rules = self.0.entry(folder).or_insert_with_key(|folder| {
                let saved = read(&format!("{folder}.gitignore")).unwrap_or_default();
                let (text, ..) = encoding_rs::UTF_8.decode(&saved);
                let defaults = if folder.is_empty() { IGNORED } else { "" };
                let mut builder = GitignoreBuilder::new(".");
                for line in defaults.lines().chain(text.lines()) {
                    // As in git, a pattern that makes no sense matches nothing.
                    let _ = builder.add_line(None, line);
                }
                builder.build().unwrap_or_else(|_| Gitignore::empty())
            });
            let verdict = rules.matched_path_or_any_parents(rest, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }
}

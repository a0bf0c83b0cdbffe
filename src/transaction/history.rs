//! The last changes to the course, and taking one back.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::pack::{self, Packed};
use super::{Change, Difference, Transaction, state};
use crate::course::Course;
use crate::course::layout::{COURSE, LESSONS, MANIFEST};
use crate::diagnostic::{Error, Result};
use crate::tree::{File, RelPath, Tree};

const HISTORY: &str = "history";
const DEPTH: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

impl Direction {
    /// The ending of the records that can be taken back in this direction.
    fn ending(self) -> &'static str {
        match self {
            Self::Undo => ".done",
            Self::Redo => ".undone",
        }
    }
}

/// One change to the course.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// Such as "the edit to lesson 3 (search)".
    description: String,
    /// Whether the course did not load before, and so need not once this is taken back.
    pub is_repair: bool,
    /// The lesson folders that appeared, and those that went.
    created: Vec<RelPath>,
    pub(super) removed: Vec<RelPath>,
    #[serde(skip)]
    pub(super) files: Difference,
    /// The empty lesson.toml files, some of which may stand for empty folders.
    #[serde(skip)]
    pub(super) bare: Vec<RelPath>,
    /// The entry of the history that this takes back, and its own.
    #[serde(skip)]
    replaces: Option<(RelPath, RelPath)>,
}

impl Packed for Record {
    fn trees(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.files.before, &mut self.files.after]
    }
}

impl Record {
    /// From all the files of the course, before and after.
    pub fn new(description: impl Into<String>, before: &Tree, after: &Tree) -> Self {
        let (old, new) = (lesson_folders(before), lesson_folders(after));
        let paths = |folders: BTreeSet<&str>| folders.into_iter().map(RelPath::known).collect();
        let empty = (old
            .iter()
            .filter_map(|folder| before.entry(&format!("{folder}/{MANIFEST}"))))
        .filter(|(_, file)| file.bytes().is_empty());
        Self {
            description: description.into(),
            is_repair: false,
            created: paths(&new - &old),
            removed: paths(&old - &new),
            files: Difference::between(before, after),
            bare: empty.map(|(path, _)| path.clone()).collect(),
            replaces: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn matters(&self) -> bool {
        !self.is_empty() || self.replaces.is_some()
    }

    /// `tree` with each renumbered lesson back in its old folder.
    fn numbered_as_before(&self, tree: &Tree) -> Tree {
        let slug = |folder: &RelPath| Some(folder.split_once('-')?.1.to_owned());
        let old: std::collections::HashMap<_, _> =
            self.removed.iter().map(|f| (slug(f), f)).collect();
        let moved = |(path, file): (&RelPath, &File)| {
            let back = || {
                let folder = path.folders().nth(1)?;
                let at = self
                    .created
                    .binary_search_by(|new| new.as_str().cmp(folder))
                    .ok()?;
                Some(
                    old.get(&slug(&self.created[at]))?
                        .join(&path.strip(folder)?),
                )
            };
            (back().unwrap_or_else(|| path.clone()), file.clone())
        };
        tree.iter().map(moved).collect()
    }
}

fn lesson_folders(files: &Tree) -> BTreeSet<&str> {
    files
        .below(LESSONS)
        .filter_map(|(path, _)| path.folders().nth(1))
        .collect()
}

/// What adding `record` to the history writes and removes.
pub(super) fn entries(
    transaction: &Transaction,
    record: &mut Record,
) -> Vec<(RelPath, Option<File>)> {
    let packed = Some(File::new(pack::write(record)));
    if let Some((old, new)) = record.replaces.take() {
        return vec![(old, None), (new, packed)];
    }
    let all = transaction.numbered(HISTORY);
    let next = all.last().map_or(1, |(number, _)| number + 1);
    let (mut done, undone): (Vec<_>, Vec<_>) =
        (all.into_iter()).partition(|(_, path)| path.ends_with(Direction::Undo.ending()));
    done.truncate(done.len().saturating_sub(DEPTH - 1));
    let dropped = done.into_iter().chain(undone).map(|(_, path)| (path, None));
    dropped
        .chain([(entry(next, Direction::Undo), packed)])
        .collect()
}

fn entry(number: u64, direction: Direction) -> RelPath {
    state(&format!("{HISTORY}/{number}{}", direction.ending()))
}

pub struct Reversal {
    pub description: String,
    pub change: Change,
}

impl Transaction {
    /// Takes back the last change, or the last undo. What was written since in other files stays;
    /// of what was written since in the same files, a copy is kept.
    pub fn reversal(&self, direction: Direction) -> Result<Reversal> {
        let mut entries = self.numbered(HISTORY);
        entries.retain(|(_, path)| path.ends_with(direction.ending()));
        let (found, opposite, verb) = match direction {
            Direction::Undo => (entries.last(), Direction::Redo, "undo"),
            Direction::Redo => (entries.first(), Direction::Undo, "redo"),
        };
        let (number, name) =
            found.ok_or_else(|| Error::new(format!("there is nothing to {verb}")))?;
        let bytes = self.read(name)?.unwrap_or(File::new(""));
        let record: Record =
            pack::read(name, bytes.bytes()).map_err(|error| error.help("delete it"))?;

        let mut now = self.files()?;
        let Difference { before, after } = &record.files;
        // Files that the course does not read, such as .gitattributes.
        for path in before.paths().chain(after.paths()) {
            if !now.contains(path) {
                now.extend(self.read(path)?.map(|file| (path.clone(), file)));
            }
        }
        let mut files = record.numbered_as_before(&now);
        let made = Difference::between(before, &record.numbered_as_before(after));
        let mut gone: BTreeSet<RelPath> = made
            .before
            .paths()
            .chain(made.after.paths())
            .cloned()
            .collect();
        for folder in &record.created {
            if made.after.has_folder(folder) {
                gone.extend(files.below(folder).map(|(path, _)| path.clone()));
            }
        }
        let mut keep = Tree::default();
        for path in gone {
            let is_newer = |file: &File| {
                made.after
                    .get(&path)
                    .is_none_or(|made| made.blob != file.blob)
            };
            keep.extend(
                files
                    .remove(&path)
                    .filter(is_newer)
                    .map(|file| (path.clone(), file)),
            );
        }
        files.extend(made.before);
        if !record.is_repair && files.contains(COURSE) {
            Course::parse(&self.root, files.clone()).map_err(|error| {
                error
                    .within(format_args!("cannot {verb} {}", record.description))
                    .note("the course has changed since, and this would be the result")
            })?;
        }
        let course = Some(Record {
            is_repair: record.is_repair,
            replaces: Some((name.clone(), entry(*number, opposite))),
            ..Record::new(&record.description, &now, &files)
        });
        Ok(Reversal {
            description: record.description,
            change: Change {
                course,
                keep,
                ..Change::default()
            },
        })
    }
}

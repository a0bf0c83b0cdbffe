//! Reads a course whole, and changes it all or nothing.
//!
//! A change is written to a journal before any file is touched, and whoever finds a journal
//! finishes it. A lock keeps everyone else out in between.

mod history;
mod journal;
pub mod pack;
pub mod rewrite;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub use history::{Direction, Record, Reversal};

use crate::course::layout::{self, STATE};
use crate::course::{self, Course};
use crate::diagnostic::{Cannot, Error, Result};
use crate::tree::{File, RelPath, Tree};
use crate::{disk, platform};
use journal::Journal;

const LOCK: &str = "lock";
const KEPT: &str = "kept";

/// The course at the canonical `root`. Writes nothing, unless a killed change must be finished.
pub fn open(root: &Path) -> Result<Course> {
    let path = state(LOCK).under(root);
    let files = match fs::File::open(&path) {
        Ok(lock) => {
            lock.lock_shared().cannot("lock", &path)?;
            if !Journal::is_pending(root) {
                course::read_files(root)
            } else {
                drop(lock);
                Transaction::begin(root, || ())?.files()
            }
        }
        Err(error) if error.kind() == ErrorKind::NotFound && Journal::is_pending(root) => {
            Transaction::begin(root, || ())?.files()
        }
        Err(error) => {
            let files = course::read_files(root);
            // The course's first change may have begun during the reading.
            if error.kind() == ErrorKind::NotFound && path.exists() {
                return open(root);
            }
            files
        }
    };
    Course::parse(root, files?)
}

/// A path in the folder where the tool keeps its own files.
pub fn state(name: &str) -> RelPath {
    RelPath::known(&format!("{STATE}/{name}"))
}

/// The sole right to change a course, until this is dropped.
pub struct Transaction {
    pub root: PathBuf,
    lock: fs::File,
}

/// The files that differ between two trees, as they are on each side.
#[derive(Default)]
pub struct Difference {
    before: Tree,
    after: Tree,
}

impl Difference {
    pub fn between(before: &Tree, after: &Tree) -> Self {
        let only = |tree: &Tree, other: &Tree| {
            let mut tree = tree.clone();
            tree.retain(|path, file| other.get(path) != Some(file));
            tree
        };
        Self {
            before: only(before, after),
            after: only(after, before),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }
}

/// Everything that one command writes. Paths are below the course's root.
#[derive(Default)]
pub struct Change {
    /// The change to the course, which `undo` can take back.
    pub course: Option<Record>,
    /// The change to the work folder.
    pub work: Difference,
    /// Files and folders to move to the kept folder, if anything is there.
    pub aside: Vec<RelPath>,
    /// Copies to put in the kept folder.
    pub keep: Tree,
    /// The tool's own files to write or, with `None`, remove.
    pub state: Vec<(RelPath, Option<File>)>,
}

impl Transaction {
    /// Calls `waiting` if another command has the course.
    pub fn begin(root: &Path, waiting: impl FnOnce()) -> Result<Self> {
        for name in [STATE, layout::WORK] {
            if root.join(name).is_symlink() {
                return Err(Error::new(format!("{name} is a symbolic link"))
                    .help("remove the link: lessonsmith writes only inside the course"));
            }
        }
        let path = state(LOCK).under(root);
        let lock = disk::try_lock(&path)?.map(Ok).unwrap_or_else(|| {
            waiting();
            disk::lock(&path)
        })?;
        let ignore = state(".gitignore").under(root);
        if !ignore.exists() {
            disk::replace_file(&ignore, b"*\n")?;
        }
        if let Some(kept) = Journal::recover(root)? {
            return Err(
                Error::new("an interrupted command had to be finished first")
                    .note(format!(
                        "the files that were in its way are now in {}",
                        kept.display()
                    ))
                    .help("run this command again"),
            );
        }
        Ok(Self {
            root: root.to_owned(),
            lock,
        })
    }

    pub fn files(&self) -> Result<Tree> {
        course::read_files(&self.root)
    }

    pub fn course(&self) -> Result<Course> {
        Course::parse(&self.root, self.files()?)
    }

    /// The file at `path`, which need not be part of the course.
    pub fn read(&self, path: &RelPath) -> Result<Option<File>> {
        journal::read(&path.under(&self.root))
    }

    /// False on Windows, and on a drive where every file looks executable.
    pub fn has_exec_bits(&self) -> bool {
        (self.lock.metadata()).is_ok_and(|lock| platform::is_executable(&lock) == Some(false))
    }

    /// Returns the folder in which copies were kept, if any were.
    pub fn commit(&self, mut change: Change) -> Result<Option<PathBuf>> {
        let kept = self
            .numbered(KEPT)
            .last()
            .map_or(1, |(number, _)| number + 1);
        let mut journal = Journal::new(state(&format!("{KEPT}/{kept}")), change.work, change.aside);
        if let Some(mut record) = change.course.filter(Record::matters) {
            self.fill_empty_lessons(&record.bare)?;
            change.state.extend(history::entries(self, &mut record));
            journal.include(record.files, record.removed);
        }
        journal.own(&change.keep, change.state);
        journal.commit(&self.root)
    }

    /// An empty lesson folder is read as having an empty lesson.toml. Making that true changes
    /// nothing, and keeps the lesson from vanishing with its last real file.
    fn fill_empty_lessons(&self, manifests: &[RelPath]) -> Result<()> {
        let paths = manifests.iter().map(|path| path.under(&self.root));
        (paths.filter(|path| !path.exists())).try_for_each(|path| disk::replace_file(&path, b""))
    }

    /// The entries of one of the tool's folders, in the order of the numbers they start with.
    fn numbered(&self, folder: &str) -> Vec<(u64, RelPath)> {
        let entries = fs::read_dir(state(folder).under(&self.root))
            .into_iter()
            .flatten();
        let numbered = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.split('.').next()?.parse().ok()?;
            Some((number, state(folder).join(&RelPath::new(&name).ok()?)))
        };
        let mut found: Vec<_> = entries.flatten().filter_map(numbered).collect();
        found.sort();
        found
    }
}

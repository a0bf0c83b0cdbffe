//! A scratch folder in which lessons are checked one after another.
//!
//! Each lesson gets an empty folder at the same path, so rustc's incremental data stays valid.
//! Between lessons the pruned target folder waits beside it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::cargo::{packages, target};
use crate::diagnostic::{Cannot, Result};
use crate::disk;
use crate::tree::{Hash, Hasher};

const KEPT: &str = "kept";
const SEAL: &str = "seal.json";

pub struct Lane {
    dir: PathBuf,
    state: State,
    lent: bool,
    _lock: fs::File,
}

#[derive(Serialize, Deserialize, Default, Clone)]
struct State {
    /// The lesson folder's name: one that no lesson can count on, and no killed run still writes to.
    name: String,
    /// What the dependencies were built with.
    key: Option<Hash>,
    /// The packages whose output is kept.
    external: BTreeSet<String>,
    /// What the lessons checked here have needed.
    built: BTreeSet<String>,
}

impl Lane {
    /// The first of the course's lanes that no one is using.
    pub fn claim(scratch: &Path, course: &Path) -> Result<Self> {
        let course = Hash::of(course.as_os_str().as_encoded_bytes()).short();
        let (dir, lock) = first_free(scratch, &course)?;
        // A lane counts only if it was sealed and nothing has touched it since.
        let seal = fs::read(dir.join(SEAL))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<(State, Hash)>(&bytes).ok());
        let state = seal
            .filter(|(state, seal)| *seal == seal_of(&dir, state))
            .map(|(state, _)| state);
        disk::remove(&dir.join(SEAL))?;
        let state = match state {
            Some(state) => state,
            None => {
                disk::remove(&dir)?;
                let unique = Hash::of_value(&(std::process::id(), std::time::SystemTime::now()));
                State {
                    name: unique.short(),
                    ..State::default()
                }
            }
        };
        fs::create_dir_all(&dir).cannot("create", &dir)?;
        Ok(Self {
            dir,
            state,
            lent: false,
            _lock: lock,
        })
    }

    /// Whether these dependencies are already built here.
    pub fn has(&self, key: Hash, needed: &BTreeSet<String>) -> bool {
        needed.is_empty() || (self.state.key == Some(key) && needed.is_subset(&self.state.built))
    }

    /// Replaces all the dependencies with another lane's. Two builds of one crate cannot be mixed.
    pub fn copy_from(&mut self, other: &Lane) -> Result<()> {
        self.forget()?;
        if other.dir.join(KEPT).exists() {
            let (copy, kept) = (self.dir.join("copy"), self.dir.join(KEPT));
            self.sweep()?;
            target::copy_dependencies(&other.dir.join(KEPT), &copy)?;
            fs::rename(&copy, &kept).cannot("move", &copy)?;
            self.state = State {
                name: self.state.name.clone(),
                ..other.state.clone()
            };
        }
        Ok(())
    }

    fn forget(&mut self) -> Result<()> {
        self.state = State {
            name: std::mem::take(&mut self.state.name),
            ..State::default()
        };
        disk::remove(&self.dir.join(KEPT))
    }

    /// The lesson's folder and a temporary folder for it. Neither exists yet.
    pub fn begin(&mut self, key: Hash) -> Result<(PathBuf, PathBuf)> {
        if self.state.key != Some(key) {
            self.forget()?;
            self.state.key = Some(key);
        }
        self.sweep()?;
        Ok((self.lesson(), self.dir.join("tmp")))
    }

    fn lesson(&self) -> PathBuf {
        self.dir.join("alone").join(&self.state.name)
    }

    /// Gives the lesson the kept target folder, unless it has one of its own by now.
    pub fn lend_target(&mut self) -> Result<()> {
        let (kept, target) = (self.dir.join(KEPT), self.lesson().join(target::FOLDER));
        if !self.lent && target.symlink_metadata().is_err() {
            self.lent = true;
            if kept.exists() {
                fs::rename(&kept, &target).cannot("move", &kept)?;
            }
        }
        Ok(())
    }

    /// Takes back what is safe to keep. `local` names the lesson's own packages.
    pub fn end(&mut self, local: &BTreeSet<String>, needed: &BTreeSet<String>) -> Result<()> {
        let (kept, target) = (self.dir.join(KEPT), self.lesson().join(target::FOLDER));
        if std::mem::take(&mut self.lent)
            && target.symlink_metadata().is_ok_and(|found| found.is_dir())
        {
            let lock = packages::locked_in(&self.lesson());
            let (external, by_path): (Vec<_>, Vec<_>) =
                lock.iter().partition(|package| package.source.is_some());
            self.state
                .external
                .extend(external.iter().map(|package| package.name.clone()));
            self.state.external.retain(|name| {
                !local.contains(name) && !by_path.iter().any(|package| package.name == *name)
            });
            self.state.built.extend(needed.iter().cloned());
            target::prune(&target, &self.state.external)?;
            fs::rename(&target, &kept).cannot("move", &target)?;
        }
        self.sweep()
    }

    fn sweep(&self) -> Result<()> {
        let entries = fs::read_dir(&self.dir).cannot("read", &self.dir)?.flatten();
        entries
            .filter(|entry| entry.file_name() != KEPT)
            .try_for_each(|entry| disk::remove(&entry.path()))
    }
}

/// Marks the lane as fit for the next run. Only pruned output is ever in the kept folder.
impl Drop for Lane {
    fn drop(&mut self) {
        let seal = (&self.state, seal_of(&self.dir, &self.state));
        let _ = disk::replace_file(
            &self.dir.join(SEAL),
            &serde_json::to_vec(&seal).expect("plain data"),
        );
    }
}

/// Covers the state, and the name, size and time of every kept file.
fn seal_of(dir: &Path, state: &State) -> Hash {
    let mut hasher = Hasher::default();
    hasher.field(Hash::of_value(state));
    for entry in WalkDir::new(dir.join(KEPT))
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        let found = entry.metadata().ok().filter(|found| !found.is_dir());
        hasher.field(entry.path().as_os_str().as_encoded_bytes());
        hasher.field(format!(
            "{:?}",
            found.map(|found| (found.len(), found.modified().ok()))
        ));
    }
    hasher.finish()
}

fn first_free(scratch: &Path, prefix: &str) -> Result<(PathBuf, fs::File)> {
    let mut index = 0;
    loop {
        let dir = scratch.join(format!("{prefix}-{index}"));
        match disk::try_lock(&Cache::lock_of(&dir))? {
            Some(lock) => return Ok((dir, lock)),
            None => index += 1,
        }
    }
}

/// A scratch folder for one use. If a kill leaves it behind, the next user clears it.
pub struct Empty {
    dir: PathBuf,
    _lock: fs::File,
}

impl Empty {
    pub fn new(scratch: &Path) -> Result<Self> {
        let (dir, lock) = first_free(scratch, "empty")?;
        disk::remove(&dir)?;
        Ok(Self { dir, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }
}

impl Drop for Empty {
    fn drop(&mut self) {
        let _ = disk::remove(&self.dir);
    }
}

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
    /// The packages of the lesson that is here now.
    local: BTreeSet<String>,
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
    /// The sets of dependencies that are built.
    built: BTreeSet<Hash>,
}

/// A copy of a lane's dependencies, for other lanes.
pub struct Offer {
    target: Empty,
    state: State,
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
            local: BTreeSet::new(),
            _lock: lock,
        })
    }

    pub fn has(&self, set: Hash) -> bool {
        self.state.built.contains(&set)
    }

    pub fn is_bare(&self) -> bool {
        self.state.built.is_empty()
    }

    /// Copies the dependencies of the lesson that is here now, if cargo has been run.
    pub fn offer(&self, set: Hash, scratch: &Path) -> Result<Option<Offer>> {
        let Some(target) = self.lent_target() else {
            return Ok(None);
        };
        let offer = Offer {
            target: Empty::new(scratch)?,
            state: self.state_after(Some(set)),
        };
        target::copy_dependencies(&target, offer.target.path())?;
        target::prune(offer.target.path(), &offer.state.external)?;
        Ok(Some(offer))
    }

    /// Replaces all the dependencies: two builds of one crate cannot be mixed.
    pub fn adopt(&mut self, offer: &Offer) -> Result<()> {
        let (copy, kept) = (self.dir.join("copy"), self.dir.join(KEPT));
        self.forget()?;
        self.sweep()?;
        target::copy_dependencies(offer.target.path(), &copy)?;
        fs::rename(&copy, &kept).cannot("move", &copy)?;
        self.state = State {
            name: self.state.name.clone(),
            ..offer.state.clone()
        };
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
    pub fn begin(&mut self, key: Hash, local: BTreeSet<String>) -> Result<(PathBuf, PathBuf)> {
        self.local = local;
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

    fn lent_target(&self) -> Option<PathBuf> {
        let target = self.lesson().join(target::FOLDER);
        (self.lent && target.symlink_metadata().is_ok_and(|found| found.is_dir())).then_some(target)
    }

    /// The state with what the lesson here has built, going by its lock as cargo left it.
    fn state_after(&self, set: Option<Hash>) -> State {
        let mut state = self.state.clone();
        let (external, by_path): (Vec<_>, Vec<_>) = packages::locked_in(&self.lesson())
            .into_iter()
            .partition(|package| package.source.is_some());
        state
            .external
            .extend(external.into_iter().map(|package| package.name));
        state.external.retain(|name| {
            !self.local.contains(name) && !by_path.iter().any(|package| package.name == *name)
        });
        state.built.extend(set);
        state
    }

    /// Takes back what is safe to keep. `set` is the dependencies that the lesson built.
    pub fn end(&mut self, set: Option<Hash>) -> Result<()> {
        if let Some(target) = self.lent_target() {
            self.state = self.state_after(set);
            target::prune(&target, &self.state.external)?;
            fs::rename(&target, self.dir.join(KEPT)).cannot("move", &target)?;
        }
        self.lent = false;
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

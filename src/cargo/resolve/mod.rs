//! Keeps lock files valid and consistent across lessons. Only cargo writes the ones that are kept.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use super::{LOCK, MANIFEST, read_toml};
use crate::diagnostic::{Cannot, Error, Result};
use crate::merge::{Lock, Slot};
use crate::tree::{Blob, File, RelPath, Tree};
use crate::{disk, process};

const TIME: Duration = Duration::from_secs(600);

/// The manifest beside the lock at `path`, if that is a lock.
pub fn manifest_of(path: &RelPath) -> Option<String> {
    (path.name() == LOCK).then(|| format!("{}{MANIFEST}", path.trim_end_matches(LOCK)))
}

/// The locks in `files` that have a manifest.
pub fn locks(files: &Tree) -> impl Iterator<Item = &RelPath> {
    (files.paths())
        .filter(|path| manifest_of(path).is_some_and(|manifest| files.contains(&manifest)))
}

/// Whether a lock that is right for one of the trees is right for the other.
pub fn need_the_same(a: &Tree, b: &Tree) -> bool {
    let [a, b] = [a, b].map(|tree| {
        let manifests = tree.iter().filter(|(path, _)| path.name() == MANIFEST);
        manifests.collect::<Vec<_>>()
    });
    a.len() == b.len()
        && (a.iter().zip(b)).all(|(a, b)| a.0 == b.0 && (a.1 == b.1 || needs(a.1) == needs(b.1)))
}

/// A manifest without the parts that have no bearing on its lock.
fn needs(manifest: &File) -> toml::Table {
    let mut manifest = read_toml(manifest.bytes());
    for key in [
        "lib", "bin", "example", "test", "bench", "profile", "lints", "badges",
    ] {
        manifest.remove(key);
    }
    if let Some(package) = manifest
        .get_mut("package")
        .and_then(toml::Value::as_table_mut)
    {
        package.retain(|key, _| ["name", "version", "links", "workspace"].contains(&key));
    }
    manifest
}

/// A copy of a lesson, outside the course, in which cargo works on one lock.
pub struct Resolver {
    scratch: TempDir,
    lock: PathBuf,
}

impl Resolver {
    pub fn new(files: &Tree, lock: &RelPath) -> Result<Self> {
        let scratch =
            TempDir::with_prefix("lessonsmith-").cannot("write in", std::env::temp_dir())?;
        disk::write_tree(scratch.path(), files)?;
        Ok(Self {
            lock: lock.under(scratch.path()),
            scratch,
        })
    }

    /// Makes the lock fit the manifests, and moves no version that can stay.
    pub fn complete(&self, seed: &[u8]) -> Result<Blob> {
        // Offline is much quicker, but would choose new packages only among those downloaded.
        let known = Lock::parse(seed);
        let is_known = |blob: &Blob| {
            let lock = Lock::parse(blob.bytes());
            lock.slots()
                .all(|slot| lock.choice(slot) == known.choice(slot))
        };
        match self.update(Some(seed), &["--workspace", "--offline"]) {
            Ok(lock) if is_known(&lock) => Ok(lock),
            _ => self.update(Some(seed), &["--workspace"]),
        }
    }

    /// Gives the `free` packages of a valid lock the versions in `pool`, where its manifests allow.
    pub fn align(&self, valid: Blob, pool: &Lock, free: impl Fn(&Slot) -> bool) -> Blob {
        let mut lock = Lock::parse(valid.bytes());
        let differs = |slot| {
            pool.choice(slot)
                .is_some_and(|other| Some(other) != lock.choice(slot))
        };
        if !lock.slots().any(|slot| free(slot) && differs(slot)) {
            return valid;
        }
        lock.adopt(pool, free);
        self.complete(lock.to_string().as_bytes()).unwrap_or(valid)
    }

    /// Runs `cargo update` on `seed`.
    pub fn update(&self, seed: Option<&[u8]>, arguments: &[impl AsRef<str>]) -> Result<Blob> {
        disk::remove(&self.lock)?;
        if let Some(seed) = seed {
            disk::create_file(&self.lock, &File::new(seed))?;
        }
        let mut cargo = Command::new("cargo");
        cargo
            .args(["update", "--quiet", "--color=never"])
            .args(arguments.iter().map(AsRef::as_ref))
            .current_dir(self.lock.parent().unwrap_or(&self.lock));
        let finished = process::run(cargo, None, TIME).cannot("run", "cargo")?;
        if !finished.succeeded() {
            let scratch = format!(
                "{}{}",
                self.scratch.path().display(),
                std::path::MAIN_SEPARATOR
            );
            let said = finished.stderr.replace(&scratch, "");
            return Err(Error::new(
                match said.trim().trim_start_matches("error: ") {
                    "" => "cargo did not finish".to_owned(),
                    said => format!("cargo says: {said}"),
                },
            ));
        }
        fs::read(&self.lock).map(Blob::new).cannot("read", LOCK)
    }
}

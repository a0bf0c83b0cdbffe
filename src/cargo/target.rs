//! What may pass from one lesson's `target/` to the next.
//!
//! Cargo judges freshness by names and times, so it can call a broken lesson fresh. Two things are
//! safe to keep: other people's crates, which never change, and rustc's incremental data, which
//! rustc checks by content. Everything else goes, so a layout that is not recognised is only slow.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Cannot, Result};
use crate::disk;

pub const FOLDER: &str = "target";
pub const FINGERPRINTS: &str = ".fingerprint";
pub const INCREMENTAL: &str = "incremental";
/// Courses that rename their package leave incremental data that nothing uses again.
const INCREMENTAL_KEPT: usize = 48;

pub(super) fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .collect()
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Removes all but incremental data and the output of the packages named in `external`.
pub fn prune(target: &Path, external: &BTreeSet<String>) -> Result<()> {
    for (name, path) in entries(target) {
        if !is_real_folder(&path) {
            if !["CACHEDIR.TAG", ".rustc_info.json"].contains(&name.as_str()) {
                disk::remove(&path)?;
            }
        } else if path.join(FINGERPRINTS).is_dir() {
            prune_profile(&path, external)?;
        } else if entries(&path)
            .iter()
            .any(|(_, profile)| profile.join(FINGERPRINTS).is_dir())
        {
            // A folder for another platform, with its own profiles.
            prune(&path, external)?;
        } else {
            disk::remove(&path)?;
        }
    }
    Ok(())
}

fn prune_profile(profile: &Path, external: &BTreeSet<String>) -> Result<()> {
    let units = entries(&profile.join(FINGERPRINTS));
    let units = units.iter().filter_map(|(name, _)| name.rsplit_once('-'));
    let hashes: HashSet<&str> = units
        .filter(|(package, _)| external.contains(*package))
        .map(|(_, hash)| hash)
        .collect();
    // Units are `serde-HASH`, and their files `libserde-HASH.rlib`.
    let is_external = |name: &str| {
        let stem = name.split('.').next().unwrap_or(name);
        stem.rsplit_once('-')
            .is_some_and(|(_, hash)| hashes.contains(hash))
    };
    for (name, path) in entries(profile) {
        let mut unwanted = entries(&path);
        match name.as_str() {
            FINGERPRINTS | "build" | "deps" if is_real_folder(&path) => {
                unwanted.retain(|(name, _)| !is_external(name))
            }
            INCREMENTAL if is_real_folder(&path) => {
                unwanted.sort_by_cached_key(|(_, path)| {
                    path.metadata().and_then(|found| found.modified()).ok()
                });
                unwanted.truncate(unwanted.len().saturating_sub(INCREMENTAL_KEPT));
            }
            _ => unwanted = vec![(name, path)],
        }
        unwanted
            .iter()
            .try_for_each(|(_, path)| disk::remove(path))?;
    }
    Ok(())
}

/// Copies a target folder without its incremental data, and with the times that cargo compares.
pub fn copy_dependencies(from: &Path, to: &Path) -> Result<()> {
    let wanted =
        |entry: &walkdir::DirEntry| !(entry.file_name() == INCREMENTAL && entry.depth() <= 3);
    for entry in WalkDir::new(from).into_iter().filter_entry(wanted) {
        let entry = entry.cannot("read", from)?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        let write = || {
            if entry.file_type().is_dir() {
                return fs::create_dir_all(&copy);
            }
            if entry.file_type().is_symlink() {
                return crate::platform::link(&fs::read_link(entry.path())?, &copy);
            }
            let mut original = fs::File::open(entry.path())?;
            let (metadata, mut file) = (original.metadata()?, fs::File::create_new(&copy)?);
            std::io::copy(&mut original, &mut file)?;
            file.set_modified(metadata.modified()?)?;
            file.set_permissions(metadata.permissions())
        };
        write().cannot("write", &copy)?;
    }
    Ok(())
}

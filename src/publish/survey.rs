//! Compares the output folder with what a build wants there, and finds what is not the build's own.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::ledger::Ledger;
use crate::diagnostic::{Cannot, Error, Result, listing};
use crate::tree::{File, Hash, RelPath, Tree};
use crate::{disk, platform};

pub struct Survey<'a> {
    out: &'a Path,
    old: &'a Ledger,
    /// For each folder looked at, whether it is a real folder. Nothing is read through a link.
    folders: HashMap<String, bool>,
    /// The paths of `old` in lower case, for file systems that ignore case.
    folded: std::sync::OnceLock<HashMap<String, &'a RelPath>>,
    foreign: BTreeSet<RelPath>,
}

/// What has to go before the new files can come.
pub struct Clearance {
    /// Written by an earlier build, and no longer wanted.
    pub stale: Vec<RelPath>,
    /// Someone's work. Empty unless forced.
    pub foreign: BTreeSet<RelPath>,
}

enum Found {
    Right,
    Replaceable,
    Foreign,
}

impl<'a> Survey<'a> {
    pub fn new(out: &'a Path, old: &'a Ledger) -> Self {
        Self {
            out,
            old,
            folders: HashMap::new(),
            folded: Default::default(),
            foreign: BTreeSet::new(),
        }
    }

    /// The files that have to be written.
    pub fn compare<'t>(&mut self, files: &'t Tree) -> Result<Vec<(&'t RelPath, &'t File)>> {
        let files: Vec<_> = files
            .iter()
            .map(|(path, file)| Ok((path, file, self.is_reachable(path, true)?)))
            .collect::<Result<_>>()?;
        let look = |&(path, file, reachable): &(&RelPath, &File, bool)| match reachable {
            true => self.look(path, |found, full| {
                let is_same = found.len() == file.bytes().len() as u64
                    && fs::read(full).cannot("read", full)? == file.bytes();
                Ok(is_same
                    .then(|| platform::is_executable(found).is_none_or(|is| is == file.executable)))
            }),
            false => Ok(Found::Replaceable),
        };
        let found = files.par_iter().map(look).collect::<Result<Vec<_>>>()?;
        let changed = files
            .into_iter()
            .zip(found)
            .map(|((path, file, _), found)| self.must_write(path, &found).then_some((path, file)));
        Ok(changed.flatten().collect())
    }

    /// Whether a top-level file that is not in memory has to be written.
    pub fn compare_large(&mut self, path: &RelPath, hash: Hash) -> Result<bool> {
        let found = self.look(path, |_, full| {
            Ok((disk::hash_file(full).cannot("read", full)? == hash).then_some(true))
        })?;
        Ok(self.must_write(path, &found))
    }

    fn must_write(&mut self, path: &RelPath, found: &Found) -> bool {
        if matches!(found, Found::Foreign) {
            self.foreign.insert(path.clone());
        }
        !matches!(found, Found::Right)
    }

    /// `is_right` gives `None` for other content, and `false` for the right content in the wrong mode.
    fn look(
        &self,
        path: &RelPath,
        is_right: impl Fn(&Metadata, &Path) -> Result<Option<bool>>,
    ) -> Result<Found> {
        let full = path.under(self.out);
        let Some(found) = metadata(&full)? else {
            return Ok(Found::Replaceable);
        };
        let content = if found.is_file() {
            is_right(&found, &full)?
        } else {
            None
        };
        Ok(match content {
            // Where case is ignored, this may be a stale file under its old name.
            Some(true) if self.old_name(path) == *path => Found::Right,
            Some(_) => Found::Replaceable,
            None if self.is_own(path, &found)? => Found::Replaceable,
            None => Found::Foreign,
        })
    }

    fn old_name(&self, path: &RelPath) -> RelPath {
        if self.old.files.contains_key(path) {
            return path.clone();
        }
        let folded = self.folded.get_or_init(|| {
            self.old
                .files
                .keys()
                .map(|old| (old.to_lowercase(), old))
                .collect()
        });
        folded
            .get(&path.to_lowercase())
            .map_or(path, |old| old)
            .clone()
    }

    /// Whether all that is at `path` was written by an earlier build, and is as it was.
    fn is_own(&self, path: &RelPath, found: &Metadata) -> Result<bool> {
        let full = path.under(self.out);
        if found.is_dir() {
            let mut inside = WalkDir::new(&full).min_depth(1).into_iter().map(|entry| {
                let path =
                    RelPath::from_path(entry.ok()?.path().strip_prefix(self.out).ok()?).ok()?;
                let is_folder_of_own = self
                    .old
                    .files
                    .range(path.join(&RelPath::known(" "))..)
                    .next()
                    .is_some_and(|(own, _)| own.is_within(&path));
                (is_folder_of_own || self.old.files.contains_key(&path)).then_some(())
            });
            return Ok(inside.next().flatten().is_some() && inside.all(|own| own.is_some()));
        }
        Ok(found.is_file()
            && self.old.wrote(
                &self.old_name(path),
                disk::hash_file(&full).cannot("read", &full)?,
            ))
    }

    /// Whether all of the folders above `path` are there. If it is wanted, notes what is in their way.
    fn is_reachable(&mut self, path: &RelPath, wanted: bool) -> Result<bool> {
        for folder in path.folders() {
            if !self.folders.contains_key(folder) {
                let found = metadata(&self.out.join(folder))?;
                self.folders.insert(
                    folder.to_owned(),
                    found.as_ref().is_some_and(Metadata::is_dir),
                );
                let folder = RelPath::new(folder)?;
                if let Some(found) = found.filter(|found| wanted && !found.is_dir())
                    && !self.is_own(&folder, &found)?
                {
                    self.foreign.insert(folder);
                }
            }
            if !self.folders[folder] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds what `new` no longer has, and refuses to go on over anyone's work unless forced.
    pub fn finish(mut self, new: &Ledger, force: bool) -> Result<Clearance> {
        let mut stale = Vec::new();
        for path in self
            .old
            .files
            .keys()
            .filter(|path| !new.files.contains_key(*path))
        {
            let found = if self.is_reachable(path, false)? {
                metadata(&path.under(self.out))?
            } else {
                None
            };
            match found.filter(|found| !found.is_dir()) {
                Some(found) if self.is_own(path, &found)? => stale.push(path.clone()),
                Some(_) => drop(self.foreign.insert(path.clone())),
                None => {}
            }
        }
        if self.foreign.is_empty() || force {
            return Ok(Clearance {
                stale,
                foreign: self.foreign,
            });
        }
        let names = listing(
            self.foreign
                .iter()
                .map(|path| path.under(self.out).display().to_string()),
            "\n",
        );
        Err(Error::new("the build would replace or remove files that were edited by hand or are not its own")
            .note(names)
            .help("to change a lesson, use `lessonsmith edit`; `--force` moves these files aside and goes on"))
    }
}

fn metadata(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).cannot("read", path),
    }
}

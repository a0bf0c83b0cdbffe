//! A course kept as one folder per step.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Excluded, Source, State, naming};
use crate::diagnostic::{Cannot, Error, Result};
use crate::disk::{self, Walk};
use crate::limits;
use crate::tree::{File, Tree};

/// Reads `folders` in the order given. Links may lead into any of them, or into `shared`.
pub fn read_folders(
    folders: &[PathBuf],
    shared: &[PathBuf],
    excluded: &Excluded,
) -> Result<Source> {
    let real = |path: &PathBuf| dunce::canonicalize(path).cannot("open", path);
    let mut within: Vec<PathBuf> = shared.iter().map(real).collect::<Result<_>>()?;
    let (mut source, mut steps) = (Source::default(), Vec::new());
    for folder in folders {
        // A shell's `*` also matches files, and the shared folders.
        match real(folder)? {
            real if real.is_dir() && !within[..shared.len()].contains(&real) => within.push(real),
            _ => {
                source.skipped.insert(folder.display().to_string());
                continue;
            }
        }
        steps.push(folder);
    }
    let reals = &within[shared.len()..];
    let Some(first) = reals.first() else {
        return Err(Error::new("none of these is a folder to import")
            .help("name each step's folder, as in `--folders steps/*`"));
    };
    limits::LESSONS.check(steps.len() as u64, "the number of lessons")?;
    // In `ch1/code ch2/code`, the names that tell the steps apart are further up.
    let name = |path: &Path, up: usize| {
        path.iter()
            .nth_back(up)
            .map(|name| name.to_string_lossy().into_owned())
    };
    let differs = |up: &usize| reals.iter().any(|real| name(real, *up) != name(first, *up));
    let up = (0..first.iter().count()).find(differs).unwrap_or(0);

    let (mut blobs, mut held) = (HashMap::new(), 0);
    for (folder, real) in steps.into_iter().zip(reals) {
        let mut files = Tree::default();
        for (path, File { blob, executable }) in
            read(folder, &within, excluded, &mut source.skipped)?
        {
            let blob = blobs.entry(blob.hash()).or_insert_with(|| {
                held += blob.bytes().len() as u64;
                blob
            });
            files.insert(
                path,
                File {
                    blob: blob.clone(),
                    executable,
                },
            );
        }
        limits::CONTENT.check(held, "the distinct content of the lessons")?;
        let name = name(real, up).unwrap_or_default();
        let name = naming::unnumbered(&name).to_owned();
        source.states.push(State {
            title: naming::words(&name),
            name,
            files,
        });
    }
    Ok(source)
}

pub(super) fn read(
    folder: &Path,
    within: &[PathBuf],
    excluded: &Excluded,
    skipped: &mut BTreeSet<String>,
) -> Result<Tree> {
    let skipped = Mutex::new(skipped);
    let skip = |path: &Path, is_folder| {
        let is_skipped =
            disk::is_dropping(folder, path, is_folder) || excluded.has(path, is_folder);
        let mut skipped = skipped.lock().unwrap_or_else(PoisonError::into_inner);
        skipped.extend(is_skipped.then(|| path.display().to_string()));
        is_skipped
    };
    let walk = Walk {
        within,
        skip: &skip,
        file_limit: limits::FILE,
    };
    disk::read_tree(folder, &walk)
        .map_err(|error| error.help("`--exclude PATTERN` leaves a file out"))
}

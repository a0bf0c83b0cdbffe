//! Reads a learner's folder, which may hold anything beside the lesson.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Cannot, Result};
use crate::disk::{self, Walk};
use crate::limits;
use crate::tree::{RelPath, Tree};

/// The files at `known` paths, and the names of the rest. Those are not opened, so a database or a
/// `node_modules` costs nothing.
pub fn read<'a>(
    dir: &Path,
    known: impl Iterator<Item = &'a RelPath>,
) -> Result<(Tree, Vec<String>)> {
    let dir = dunce::canonicalize(dir).cannot("open", dir)?;
    if !dir.is_dir() {
        return Err("it is not a folder").cannot("open", &dir);
    }
    let mut wanted = HashSet::new();
    for path in known {
        wanted.insert((path.as_str(), false));
        wanted.extend(path.folders().map(|folder| (folder, true)));
    }
    let own = Mutex::new(Vec::new());
    let skip = |path: &Path, is_folder: bool| {
        let name = path
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let is_unknown = !wanted.contains(&(&*name, is_folder));
        if is_unknown && !disk::is_dropping(&dir, path, is_folder) {
            let mut own = own.lock().unwrap_or_else(PoisonError::into_inner);
            own.push(name + if is_folder { "/" } else { "" });
        }
        is_unknown
    };
    let walk = Walk {
        within: std::slice::from_ref(&dir),
        skip: &skip,
        file_limit: limits::FILE,
    };
    let files = disk::read_tree(&dir, &walk)?;
    Ok((
        files,
        own.into_inner().unwrap_or_else(PoisonError::into_inner),
    ))
}

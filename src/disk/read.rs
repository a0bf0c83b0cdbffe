//! Reading folders, without what editors and build tools leave in them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Cannot, Error, Result};
use crate::limits::{self, Limit};
use crate::platform;
use crate::tree::{Blob, File, Hash, Hasher, RelPath, Tree};

/// The rules for reading a folder.
pub struct Walk<'a> {
    /// Canonical folders. A symbolic link is followed if it stays in one, and is an error if not.
    pub within: &'a [PathBuf],
    /// Whether to leave out an entry, given its path below the folder and whether it is a folder.
    pub skip: &'a (dyn Fn(&Path, bool) -> bool + Sync),
    pub file_limit: Limit,
}

/// Whether `path`, below `root`, was left by an editor, a file manager, git or cargo.
pub fn is_dropping(root: &Path, path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_folder && name == "target" {
        // A module may be called `target` too.
        let full = root.join(path);
        return path == Path::new("target")
            || full.with_file_name("Cargo.toml").exists()
            || full.join("CACHEDIR.TAG").exists();
    }
    let names = [
        ".git",
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
        "__MACOSX",
        "__pycache__",
    ];
    let endings = [".swp", ".swo", "~", ":Zone.Identifier"];
    names.contains(&&*name)
        || endings.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("._")
        || name.starts_with(".#")
        || (name.starts_with('#') && name.ends_with('#'))
}

/// Reads all the files below `root`.
pub fn read_tree(root: &Path, walk: &Walk) -> Result<Tree> {
    let mut found = Vec::new();
    let mut total = 0;
    check_within(root, walk.within)?;
    let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !(walk.skip)(&relative(entry.path()), entry.file_type().is_dir())
    };
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(wanted) {
        let entry = match entry {
            Ok(entry) => entry,
            // Emacs marks a file in use with a link to nothing.
            Err(error)
                if error
                    .path()
                    .is_some_and(|p| (walk.skip)(&relative(p), false)) =>
            {
                continue;
            }
            Err(error) => return Err(error).cannot("read", root),
        };
        if entry.path_is_symlink() {
            check_within(entry.path(), walk.within)?;
        }
        if !entry.file_type().is_dir() {
            total += entry.metadata().cannot("read", entry.path())?.len();
            limits::CONTENT.check(total, format_args!("the size of {}", root.display()))?;
            let count = format_args!("the number of files in {}", root.display());
            limits::FILES.check(found.len() as u64 + 1, count)?;
            let path = RelPath::from_path(&relative(entry.path()));
            found.push((
                path.map_err(|e| e.within(root.display()))?,
                entry.into_path(),
            ));
        }
    }
    let files: Vec<Result<_>> = found
        .into_par_iter()
        .map(|(path, full)| Ok((path, read_regular(&full, walk.file_limit)?)))
        .collect();
    files.into_iter().collect()
}

/// Reads one file by the rules of `walk`.
pub fn read_file(path: &Path, walk: &Walk) -> Result<File> {
    check_within(path, walk.within)?;
    read_regular(path, walk.file_limit)
}

fn read_regular(path: &Path, limit: Limit) -> Result<File> {
    let metadata = fs::metadata(path).cannot("read", path)?;
    if !metadata.is_file() {
        return Err("it is not a regular file").cannot("read", path);
    }
    limit.check(
        metadata.len(),
        format_args!("the size of {}", path.display()),
    )?;
    Ok(File {
        blob: Blob::new(fs::read(path).cannot("read", path)?),
        executable: platform::is_executable(&metadata).unwrap_or(false),
    })
}

fn check_within(path: &Path, allowed: &[PathBuf]) -> Result<()> {
    let real = dunce::canonicalize(path).cannot("read", path)?;
    let mut inside = allowed
        .iter()
        .filter_map(|root| real.strip_prefix(root).ok());
    if inside.any(|rest| rest.iter().all(|part| part != ".git")) {
        return Ok(());
    }
    let (path, real) = (path.display(), real.display());
    Err(Error::new(format!(
        "{path} is a symbolic link to {real}, outside the course's folders"
    ))
    .help("if learners should get it, copy it here in place of the link"))
}

/// Hashes a file of any size in little memory.
pub fn hash_file(path: &Path) -> io::Result<Hash> {
    let mut hasher = Hasher::default();
    let file = fs::File::open(path)?;
    io::copy(
        &mut io::BufReader::with_capacity(1 << 16, file),
        &mut hasher,
    )?;
    Ok(hasher.finish())
}

/// The canonical form of a path whose last parts may not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).cannot("find", path)?.components() {
        match part {
            std::path::Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        if real.has_root() {
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    Ok(real)
}

//! Writing, replacing, removing and locking files.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use walkdir::WalkDir;

use crate::diagnostic::{Cannot, Result};
use crate::platform;
use crate::tree::{File, RelPath};

/// Writes files that do not exist yet below `root`, making folders as needed.
pub fn write_tree<'a>(
    root: &Path,
    files: impl IntoIterator<Item = (&'a RelPath, &'a File)>,
) -> Result<()> {
    fs::create_dir_all(root).cannot("create", root)?;
    let mut made = BTreeSet::new();
    for (path, file) in files {
        if let Some(folder) = path.folders().next_back()
            && made.insert(folder)
        {
            let folder = root.join(folder);
            fs::create_dir_all(&folder).cannot("create", &folder)?;
        }
        create_file(&path.under(root), file)?;
    }
    Ok(())
}

/// Fails if anything is at `path`, so it never writes through a link or over someone's file.
pub fn create_file(path: &Path, file: &File) -> Result<()> {
    let mut options = OpenOptions::new();
    platform::set_creation_mode(options.write(true).create_new(true), file.executable);
    let written = options
        .open(path)
        .and_then(|mut new| new.write_all(file.bytes()));
    written.cannot("write", path)
}

/// After a kill, `path` holds its old content or the new, whole.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let replace = || {
        let folder = path
            .parent()
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut options = OpenOptions::new();
        platform::set_creation_mode(options.write(true).create_new(true), false);
        let mut temporary = tempfile::Builder::new().make_in(folder, |name| options.open(name))?;
        temporary.write_all(content)?;
        io::Result::Ok(temporary.persist(path)?)
    };
    replace().map(drop).cannot("write", path)
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            // A check may have left read-only folders.
            let folders = WalkDir::new(path).into_iter().flatten();
            for folder in folders.filter(|entry| entry.file_type().is_dir()) {
                platform::make_writable(folder.path())?;
            }
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.cannot("remove", path),
    }
}

/// Waits for the lock file at `path`. It is held until the result is dropped or the process ends.
pub fn lock(path: &Path) -> Result<fs::File> {
    let file = open_lock(path)?;
    file.lock().cannot("lock", path)?;
    Ok(file)
}

/// Like [`lock`], but gives `None` when someone else holds it.
pub fn try_lock(path: &Path) -> Result<Option<fs::File>> {
    let file = open_lock(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        other => other.map(|()| Some(file)).cannot("lock", path),
    }
}

fn open_lock(path: &Path) -> Result<fs::File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).cannot("create", folder)?;
    }
    let opened = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path);
    opened.cannot("write", path)
}

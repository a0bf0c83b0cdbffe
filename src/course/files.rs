//! Finds a course on disk and reads the files that make it up.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::{COURSE, LESSONS, MANIFEST, TEMPLATES};
use super::manifest::CourseManifest;
use crate::diagnostic::{Cannot, Error, Result, nearest};
use crate::disk::{self, Walk};
use crate::limits;
use crate::tree::{File, RelPath, Tree};

/// The nearest folder at or above `start` that has a course.toml.
pub fn find_root(start: &Path) -> Result<PathBuf> {
    let start = dunce::canonicalize(start).cannot("open", start)?;
    if let Some(root) = start
        .ancestors()
        .find(|folder| folder.join(COURSE).is_file())
    {
        return Ok(root.to_owned());
    }
    let error = Error::new(format!(
        "there is no {COURSE} in {} or above it",
        start.display()
    ));
    Err(match look_alike(&start, COURSE) {
        Some(name) => error.help(format!("rename {name} to {COURSE}")),
        None => error.help("run `lessonsmith init` to start a course, or name one with `-C DIR`"),
    })
}

fn look_alike(folder: &Path, wanted: &str) -> Option<String> {
    let names = fs::read_dir(folder)
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    names
        .filter(|name| name != wanted && nearest(name, [wanted]).is_some())
        .min()
}

/// course.toml, the lessons, the templates and the includes, by path below the canonical `root`.
///
/// A lesson folder with nothing in it is given an empty lesson.toml, since a tree has no empty folders.
pub fn read_files(root: &Path) -> Result<Tree> {
    let within = [root.to_owned()];
    let mut files = Tree::default();
    let mut read = |name: &RelPath, file_limit| -> Result<Tree> {
        let path = name.under(root);
        let skip = |entry: &Path, is_folder| {
            let in_lesson =
                **name == *LESSONS && entry.iter().count() == 2 && entry.ends_with("target");
            in_lesson || disk::is_dropping(&path, entry, is_folder)
        };
        let walk = Walk {
            within: &within,
            skip: &skip,
            file_limit,
        };
        let mut found = Tree::default();
        if path.is_dir() {
            found.graft(name, &disk::read_tree(&path, &walk)?);
        } else if path.symlink_metadata().is_ok() {
            found.insert(name.clone(), disk::read_file(&path, &walk)?);
        }
        files.extend(found.clone());
        Ok(found)
    };
    let (manifest, _) = CourseManifest::from_files(&read(&RelPath::known(COURSE), limits::TEXT)?)?;
    for include in &manifest.includes {
        read(include.from(), limits::FILE)?;
    }
    for (folder, limit) in [(LESSONS, limits::PATCH), (TEMPLATES, limits::FILE)] {
        let included = |name: &String| {
            manifest
                .includes
                .iter()
                .any(|include| include.from().is_within(name))
        };
        if read(&RelPath::known(folder), limit)?.is_empty()
            && let Some(name) = look_alike(root, folder)
                .filter(|name| folder.starts_with(&name.to_lowercase()) && !included(name))
        {
            return Err(Error::new(format!("{name} would never be read"))
                .help(format!("did you mean `{folder}`?")));
        }
    }
    for entry in fs::read_dir(root.join(LESSONS))
        .into_iter()
        .flatten()
        .flatten()
    {
        if let Ok(dir) = RelPath::from_path(&Path::new(LESSONS).join(entry.file_name()))
            && dir.name().starts_with(|c: char| c.is_ascii_digit())
            && !files.has_folder(&dir)
            && entry.path().is_dir()
        {
            files.insert(dir.join(&RelPath::known(MANIFEST)), File::new(""));
        }
    }
    Ok(files)
}

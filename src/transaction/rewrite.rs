//! Turns a new order and new source states into the files of a course.

use std::collections::HashMap;

use rayon::prelude::*;
use toml_edit::DocumentMut;

use crate::course::Course;
use crate::course::layout::{self, LESSONS, MANIFEST, PATCH};
use crate::diagnostic::{Cannot, Error, Result};
use crate::text::Text;
use crate::tree::{File, RelPath, Tree};
use crate::{limits, patch};

/// The course's files with `lessons`, each a slug and its own files, numbered from 1.
pub fn renumber(course: &Course, lessons: &[(String, Tree)]) -> Result<Tree> {
    let mut files = course.files.clone();
    for lesson in &course.lessons {
        for (path, _) in course.files.below(&lesson.dir) {
            files.remove(path);
        }
    }
    for ((slug, own), number) in lessons.iter().zip(1..) {
        let number = layout::padded(number, lessons.len());
        files.graft(&RelPath::new(&format!("{LESSONS}/{number}-{slug}"))?, own);
    }
    Ok(files)
}

/// Each lesson's slug and own files, for [`renumber`].
pub fn lessons(course: &Course) -> Vec<(String, Tree)> {
    let lessons = course.lessons.iter();
    lessons
        .map(|lesson| (lesson.slug.clone(), course.files.subtree(&lesson.dir)))
        .collect()
}

/// The files of a lesson that has only a title so far.
pub fn titled(title: &str) -> Tree {
    let manifest = format!("title = {}\n", toml::Value::from(title));
    Tree::from_iter([(RelPath::known(MANIFEST), File::new(manifest))])
}

/// The course in `files` without its code: enough to assemble a lesson from any source state.
pub fn frame(course: &Course, files: &Tree) -> Result<Course> {
    let mut files = files.clone();
    for folder in layout::lesson_folders(&files)? {
        set_patch(&mut files, &folder.dir, Vec::new());
    }
    Course::parse(&course.root, files)
}

/// Makes the lessons in `files` give `states`. A patch that already does keeps its bytes.
pub fn store(old: &Course, files: &mut Tree, states: &[Tree]) -> Result<()> {
    let empty = Tree::default();
    let steps: HashMap<&str, (&Tree, &Tree)> = (old.lessons.iter())
        .map(|lesson| {
            let before = old
                .previous(lesson)
                .map_or(&empty, |previous| &previous.source);
            (lesson.slug.as_str(), (before, &lesson.source))
        })
        .collect();
    let folders = layout::lesson_folders(files)?;
    let patches: Vec<Result<_>> = (folders.par_iter().enumerate())
        .map(|(index, folder)| {
            let step = (states[..index].last().unwrap_or(&empty), &states[index]);
            if steps.get(folder.slug.as_str()) == Some(&step) {
                return Ok(None);
            }
            let name = format!("{}/{PATCH}", folder.dir);
            patch_for(&name, files.get(&name).map_or(&[], File::bytes), step)
        })
        .collect();
    for (folder, patch) in folders.iter().zip(patches) {
        if let Some(patch) = patch? {
            set_patch(files, &folder.dir, patch);
        }
    }
    Ok(())
}

/// A patch from `before` to `after`, proved by applying it; `None` if `old` is one.
pub fn patch_for(
    name: &str,
    old: &[u8],
    (before, after): (&Tree, &Tree),
) -> Result<Option<Vec<u8>>> {
    let gives = |patch: &[u8]| patch::apply(name, patch, before).map(|tree| tree == *after);
    if gives(old).unwrap_or(false) {
        return Ok(None);
    }
    let new = patch::write(before, after);
    // What the author wrote above the first header, such as a commit message, stays.
    let preface =
        memchr::memmem::find(old, b"\ndiff --git ").filter(|_| !old.starts_with(b"diff "));
    let prefaced = preface.map(|end| [&old[..=end], &new].concat());
    if let Some(patch) = prefaced.filter(|patch| gives(patch).unwrap_or(false)) {
        return Ok(Some(patch));
    }
    limits::PATCH.check(new.len() as u64, format_args!("the size of {name}"))?;
    if !gives(&new)? {
        return Err(
            Error::new(format!("{name} cannot express this change")).note("nothing was changed")
        );
    }
    Ok(Some(new))
}

pub fn set_patch(files: &mut Tree, dir: &RelPath, patch: Vec<u8>) {
    let path = dir.join(&RelPath::known(PATCH));
    if !patch.is_empty() {
        files.insert(path, File::new(patch));
        return;
    }
    files.remove(&path);
    // Git keeps no empty folder, and the lesson would go with it.
    if !files.has_folder(dir) {
        files.insert(dir.join(&RelPath::known(MANIFEST)), File::new(""));
    }
}

/// Changes a TOML file, keeping its comments and line endings. If nothing changes, so do no bytes.
pub fn edit_toml(
    files: &mut Tree,
    path: &RelPath,
    change: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    let saved = files.get(path).map_or(&[][..], File::bytes);
    let mut document: DocumentMut = Text::decode(path, saved)?
        .content
        .parse()
        .cannot("read", &**path)?;
    let old = document.to_string();
    change(&mut document);
    let mut new = document.to_string();
    if new != old {
        if memchr::memmem::find(saved, b"\r\n").is_some() {
            new = new.replace('\n', "\r\n");
        }
        files.insert(path.clone(), File::new(new));
    }
    Ok(())
}

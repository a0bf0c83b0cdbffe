//! A course: its manifests, and each lesson's source state replayed from the patches.

pub mod checks;
mod files;
pub mod layout;
mod lesson;
pub mod manifest;

use std::path::{Path, PathBuf};

pub use files::{find_root, read_files};
pub use lesson::{Lesson, label};

use crate::diagnostic::{Error, Result};
use crate::text::Text;
use crate::tree::{RelPath, Tree};
use crate::{limits, patch};
use manifest::CourseManifest;

pub struct Course {
    pub root: PathBuf,
    /// Everything that the course is made of, by path below the root.
    pub files: Tree,
    pub manifest: CourseManifest,
    /// `course.toml`, for errors to point into.
    pub manifest_text: Text,
    pub includes: Vec<Include>,
    pub lessons: Vec<Lesson>,
}

/// Files stored once and copied into a run of lessons.
pub struct Include {
    pub from: RelPath,
    /// `None` for the lesson's top folder.
    pub to: Option<RelPath>,
    /// The numbers of the lessons that get it.
    pub lessons: std::ops::RangeInclusive<usize>,
    /// By their paths in a lesson.
    pub files: Tree,
}

impl Course {
    /// Builds the course from its files (see [`read_files`]) without touching the disk.
    pub fn parse(root: &Path, files: Tree) -> Result<Self> {
        let (manifest, manifest_text) = CourseManifest::from_files(&files)?;
        let folders = layout::lesson_folders(&files)?;
        let mut lessons: Vec<Lesson> = Vec::with_capacity(folders.len());
        let mut held = 0;
        for (folder, number) in folders.iter().zip(1..) {
            let previous = lessons.last();
            let lesson =
                Lesson::parse(&files, folder, (number, folders.len()), previous, &manifest)
                    .map_err(|error| error.within(label(number, &folder.slug)))?;
            held += lesson.new_bytes(previous);
            limits::CONTENT.check(held, "the distinct content of the lessons")?;
            lessons.push(lesson);
        }
        let includes = manifest
            .includes
            .iter()
            .map(|declared| declared.resolve(&files, &lessons, &manifest_text));
        Ok(Self {
            root: root.to_owned(),
            includes: includes.collect::<Result<_>>()?,
            files,
            manifest,
            manifest_text,
            lessons,
        })
    }

    /// By position (`3`), slug, `lesson-03`, or the name of its folder in `lessons/`.
    pub fn lesson(&self, name: &str) -> Result<&Lesson> {
        let names = self
            .lessons
            .iter()
            .map(|lesson| (lesson.number, lesson.slug.as_str()));
        match self
            .lessons
            .iter()
            .find(|lesson| lesson.dir.name() == name || *lesson.dir == *name.trim_end_matches('/'))
        {
            Some(lesson) => Ok(lesson),
            None => Ok(&self.lessons[select(name, names)?]),
        }
    }

    pub fn previous(&self, lesson: &Lesson) -> Option<&Lesson> {
        self.lessons.get(lesson.number.checked_sub(2)?)
    }

    /// The source state that `lesson` starts from.
    pub fn source_before(&self, lesson: &Lesson) -> Tree {
        self.previous(lesson)
            .map(|previous| previous.source.clone())
            .unwrap_or_default()
    }
}

/// The index of the lesson that `name` means, among numbers and slugs.
pub fn select<'a>(
    name: &str,
    lessons: impl ExactSizeIterator<Item = (usize, &'a str)> + Clone,
) -> Result<usize> {
    let position = layout::position(name);
    let count = lessons.len();
    let found = lessons
        .clone()
        .position(|(number, slug)| slug == name || Some(number) == position);
    found.ok_or_else(|| {
        let error = Error::new(format!("there is no lesson `{name}`"));
        match position {
            Some(_) => error.help(format!(
                "the course has {count} lessons; `lessonsmith list` shows them"
            )),
            None => error.suggest(name, lessons.map(|(_, slug)| slug)),
        }
    })
}

/// The source state after the lesson in `dir`.
fn replay(files: &Tree, dir: &RelPath, before: &Tree) -> Result<Tree> {
    let name = format!("{dir}/{}", layout::PATCH);
    match files.get(&name) {
        Some(file) => patch::apply(&name, file.bytes(), before),
        None => Ok(before.clone()),
    }
}

//! One lesson as its author stores it.

use super::checks;
use super::layout::{self, LessonFolder};
use super::manifest::{self, CourseManifest, LessonManifest};
use crate::diagnostic::{Error, Result};
use crate::text::Text;
use crate::tree::{RelPath, Tree};

pub struct Lesson {
    /// Its position, from 1.
    pub number: usize,
    pub slug: String,
    /// Where it is stored: `lessons/07-roles`.
    pub dir: RelPath,
    /// Where it is delivered: `lesson-07`.
    pub folder: RelPath,
    pub title: String,
    pub manifest: LessonManifest,
    /// `lesson.toml`, for errors to point into; empty if there is none.
    pub manifest_text: Text,
    pub text: Option<Text>,
    pub pictures: Tree,
    /// What the exercise asks for, in the author's words.
    pub task: Option<Text>,
    /// Stubs for the exercise.
    pub stubs: Tree,
    /// The ids of the capabilities that it has.
    pub capabilities: Vec<String>,
    /// What the patches give: no includes and nothing generated.
    pub source: Tree,
}

/// "lesson 7 (roles)", as messages name one.
pub fn label(number: usize, slug: &str) -> String {
    format!("lesson {number} ({slug})")
}

impl Lesson {
    pub(super) fn parse(
        files: &Tree,
        folder: &LessonFolder,
        (number, count): (usize, usize),
        previous: Option<&Lesson>,
        course: &CourseManifest,
    ) -> Result<Self> {
        let dir = &folder.dir;
        let mut own = files.subtree(dir);
        own.paths()
            .try_for_each(|path| layout::check_name(dir, path))?;
        let decode = |name: &str, bytes| Text::decode(format!("{dir}/{name}"), bytes);
        let manifest_text = decode(
            layout::MANIFEST,
            own.get(layout::MANIFEST).map_or(&[], |file| file.bytes()),
        )?;
        let manifest: LessonManifest = manifest::parse(&manifest_text)?;
        checks::validate(&manifest.checks, &manifest_text)?;
        let prose = |name| {
            own.get(name)
                .map(|file| decode(name, file.bytes()))
                .transpose()
        };
        let (text, task) = (prose(layout::TEXT)?, prose(layout::TASK)?);
        let stubs = own.subtree(layout::STARTER);
        let for_exercise =
            |path: &&RelPath| path.is_within(layout::STARTER) || path.as_str() == layout::TASK;
        if let Some(path) = own
            .paths()
            .find(for_exercise)
            .filter(|_| manifest.exercise.is_none())
        {
            return Err(Error::new(format!("{dir}/{path} would never be read"))
                .help("add `exercise = [\"tests/\"]` to lesson.toml"));
        }
        own.retain(|path, _| {
            layout::is_picture(path)
                && !path.is_within(layout::STARTER)
                && !path.starts_with(['.', '_'])
        });
        let before = previous.map(|lesson| &lesson.source);
        Ok(Self {
            number,
            slug: folder.slug.clone(),
            dir: dir.clone(),
            folder: RelPath::known(&format!("lesson-{}", layout::padded(number, count))),
            title: manifest
                .title
                .clone()
                .unwrap_or_else(|| default_title(&folder.slug, text.as_ref())),
            capabilities: capabilities(previous, &manifest, &manifest_text, course)?,
            source: super::replay(files, dir, before.unwrap_or(&Tree::default()))?,
            pictures: own,
            manifest,
            manifest_text,
            text,
            task,
            stubs,
        })
    }

    pub fn label(&self) -> String {
        label(self.number, &self.slug)
    }

    /// The size of the content that it does not share with the lesson before.
    pub(super) fn new_bytes(&self, previous: Option<&Lesson>) -> u64 {
        let is_new = |(path, file): &(&RelPath, &_)| {
            previous.and_then(|lesson| lesson.source.get(path)) != Some(*file)
        };
        self.source
            .iter()
            .filter(is_new)
            .map(|(_, file)| file.bytes().len() as u64)
            .sum()
    }
}

/// The text's own heading, or else the slug as words.
fn default_title(slug: &str, text: Option<&Text>) -> String {
    if let Some(heading) =
        text.and_then(|text| text.content.trim_start().lines().next()?.strip_prefix("# "))
    {
        return heading.trim().to_owned();
    }
    let words = slug.replace(['-', '_'], " ");
    let mut letters = words.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

fn capabilities(
    previous: Option<&Lesson>,
    lesson: &LessonManifest,
    text: &Text,
    course: &CourseManifest,
) -> Result<Vec<String>> {
    let known = || {
        course
            .capabilities
            .iter()
            .map(|capability| capability.id.get_ref())
    };
    let mut has = previous
        .map(|lesson| lesson.capabilities.clone())
        .unwrap_or_default();
    if let Some(id) = lesson
        .adds
        .iter()
        .chain(&lesson.removes)
        .find(|id| !known().any(|known| known == id.get_ref()))
    {
        return Err(Error::new(format!("course.toml has no capability `{id}`"))
            .at(text.span(id.span()))
            .suggest(id.get_ref(), known())
            .help("a new one is declared in a [[capability]] table there"));
    }
    has.extend(lesson.adds.iter().map(|id| id.get_ref().clone()));
    let kept = |id: &&String| {
        has.contains(id)
            && !lesson
                .removes
                .iter()
                .any(|removed| removed.get_ref() == *id)
    };
    Ok(known().filter(kept).cloned().collect())
}

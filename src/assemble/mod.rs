//! A lesson as it is checked: its source state, the includes, and the files of `templates/lesson/`.

mod checks;
mod exercise;
pub mod templates;

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::check::Check;
use crate::course::{Course, Lesson, layout};
use crate::diagnostic::{Error, Result, Span};
use crate::template::{Context, Templates};
use crate::tree::{self, Blob, File, RelPath, Tree};
use crate::{cargo, limits};

/// A folder and the checks that it must pass.
pub struct Unit {
    /// As messages name it: "lesson 7 (roles)".
    pub label: String,
    /// Where it is delivered: `lesson-07` or `exercises/lesson-07`.
    pub folder: RelPath,
    pub files: Tree,
    pub checks: Vec<Check>,
}

pub struct Assembled {
    pub lesson: Unit,
    pub exercise: Option<Unit>,
}

impl Assembled {
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        std::iter::once(&self.lesson).chain(&self.exercise)
    }
}

/// Where a file of an assembled lesson comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    Source,
    /// With the include's `from`.
    Include(RelPath),
    /// With the template's path in the course.
    Template(RelPath),
}

pub struct Assembler<'a> {
    pub course: &'a Course,
    pub templates: Templates,
    base: Context,
    rendered: Tree,
}

/// A lesson as templates see it.
#[derive(Serialize)]
pub struct LessonView<'a> {
    number: usize,
    slug: &'a str,
    title: &'a str,
    summary: &'a str,
    folder: &'a str,
    capabilities: &'a [String],
}

impl<'a> From<&'a Lesson> for LessonView<'a> {
    fn from(lesson: &'a Lesson) -> Self {
        Self {
            number: lesson.number,
            slug: &lesson.slug,
            title: &lesson.title,
            summary: &lesson.manifest.summary,
            folder: &lesson.folder,
            capabilities: &lesson.capabilities,
        }
    }
}

impl<'a> Assembler<'a> {
    pub fn new(course: &'a Course) -> Result<Self> {
        let manifest = &course.manifest;
        let view = serde_json::json!({
            "name": manifest.name(),
            "title": manifest.title,
            "summary": manifest.summary,
            "language": manifest.language,
            "lessons": course.lessons.len(),
        });
        Ok(Self {
            course,
            templates: templates::load(course)?,
            base: Context::default()
                .with("course", &view)
                .with("vars", &templates::vars(&manifest.vars)),
            rendered: course.files.subtree(templates::EVERY_LESSON),
        })
    }

    /// `course` and `vars`, which every template has.
    pub fn course_context(&self) -> Context {
        self.base.clone()
    }

    pub fn lesson_context(&self, lesson: &Lesson) -> Context {
        self.course_context()
            .with("lesson", &LessonView::from(lesson))
    }

    /// Every lesson, in order.
    pub fn all(&self) -> Result<Vec<Assembled>> {
        let lessons = &self.course.lessons;
        if lessons.is_empty() {
            return Err(Error::new("the course has no lessons")
                .help("start one with `lessonsmith add SLUG`"));
        }
        let trees: Vec<Result<Tree>> = lessons
            .par_iter()
            .map(|lesson| self.files(lesson, &lesson.source))
            .collect();
        let (mut all, mut is_rust) = (Vec::new(), false);
        let (mut count, mut size, mut shared) = (0, 0, HashMap::new());
        for (lesson, files) in lessons.iter().zip(trees) {
            let assemble = || {
                let mut files = files?;
                // A lesson that loses its manifest keeps cargo's checks, and so fails.
                is_rust |= files.contains(cargo::MANIFEST);
                self.share_rendered(&mut files, &mut shared);
                let checks = checks::resolve(self.course, lesson, &files, is_rust)?;
                let unit = Unit {
                    label: lesson.label(),
                    folder: lesson.folder.clone(),
                    files,
                    checks,
                };
                let exercise = exercise::starter(self, lesson, &unit)?;
                Result::Ok(Assembled {
                    lesson: unit,
                    exercise,
                })
            };
            let assembled = assemble().map_err(|error: Error| error.within(lesson.label()))?;
            for (_, file) in assembled.units().flat_map(|unit| &unit.files) {
                (count, size) = (count + 1, size + file.bytes().len() as u64);
            }
            limits::SERIES_FILES.check(count, "the number of files in all lessons together")?;
            limits::SERIES.check(size, "the size of all lessons together")?;
            all.push(assembled);
        }
        Ok(all)
    }

    /// Most templates render the same in every lesson.
    fn share_rendered(&self, files: &mut Tree, shared: &mut HashMap<tree::Hash, Blob>) {
        for path in self.rendered.paths() {
            if let Some(File { blob, executable }) = files.remove(path) {
                let blob = shared.entry(blob.hash()).or_insert(blob).clone();
                files.insert(path.clone(), File { blob, executable });
            }
        }
    }

    /// `source` with everything else that `lesson` gets.
    pub fn files(&self, lesson: &Lesson, source: &Tree) -> Result<Tree> {
        let mut files = source.clone();
        let mut add = |path: &RelPath, file: File, origin: Origin| match files
            .obstacle(path)
            .or(files.entry(path).map(|(path, _)| path))
        {
            Some(other) => Err(self.clash(lesson, source, other, (path, origin))),
            None => {
                files.insert(path.clone(), file);
                Ok(())
            }
        };
        for include in self
            .course
            .includes
            .iter()
            .filter(|include| include.lessons.contains(&lesson.number))
        {
            for (path, file) in &include.files {
                add(path, file.clone(), Origin::Include(include.from.clone()))?;
            }
        }
        let context = self.lesson_context(lesson);
        for (path, template) in &self.rendered {
            let blob = Blob::new(self.templates.render(&format!("lesson/{path}"), &context)?);
            add(
                path,
                File {
                    blob,
                    executable: template.executable,
                },
                template_origin(path),
            )?;
        }
        limits::FILES.check(files.len() as u64, "the number of files in the lesson")?;
        let Some((path, why)) = tree::unportable(&files) else {
            return Ok(files);
        };
        let error = Error::new(format!(
            "{path} cannot be unpacked on every platform: {why}"
        ));
        Err(self.point_at(error, lesson, source, path).help("rename it"))
    }

    /// Where the file at `path` comes from, when `lesson` is assembled from `source`.
    pub fn origin(&self, lesson: &Lesson, source: &Tree, path: &RelPath) -> Origin {
        let mut includes = self
            .course
            .includes
            .iter()
            .filter(|include| include.lessons.contains(&lesson.number));
        match includes.find(|include| include.files.contains(path)) {
            _ if source.contains(path) => Origin::Source,
            Some(include) => Origin::Include(include.from.clone()),
            None if self.rendered.contains(path) => template_origin(path),
            None => Origin::Source,
        }
    }

    fn clash(
        &self,
        lesson: &Lesson,
        source: &Tree,
        first: &RelPath,
        (path, second): (&RelPath, Origin),
    ) -> Error {
        let origin = self.origin(lesson, source, first);
        let error = Error::new(format!(
            "{path} from {second} clashes with {first} from {origin}"
        ));
        let error = if origin == Origin::Source {
            self.point_at(error, lesson, source, first)
        } else {
            error
        };
        error.help("keep one of them, or give one another path")
    }

    /// Adds the patch line, include or template that brought `path`.
    pub fn point_at(&self, error: Error, lesson: &Lesson, source: &Tree, path: &RelPath) -> Error {
        let in_patch = |lesson: &Lesson| {
            let name = format!("{}/{}", lesson.dir, layout::PATCH);
            let patch = self.course.files.get(&name)?.bytes();
            let at = memchr::memmem::find(patch, format!("b/{path}").as_bytes())? + 2;
            Some(Span::new(name, patch, at..at + path.len()))
        };
        match self.origin(lesson, source, path) {
            Origin::Source => {
                match self
                    .course
                    .lessons
                    .iter()
                    .take(lesson.number)
                    .rev()
                    .find_map(in_patch)
                {
                    Some(span) => error.at(span),
                    None => error,
                }
            }
            other => error.note(format!("it comes from {other}")),
        }
    }
}

fn template_origin(path: &RelPath) -> Origin {
    Origin::Template(RelPath::known(templates::EVERY_LESSON).join(path))
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Source => f.write_str("the lesson's source"),
            Self::Include(from) => write!(f, "the include `{from}`"),
            Self::Template(path) => write!(f, "the template {path}"),
        }
    }
}

//! What a learner gets: each lesson with its pages and checksums, and the series index.

mod excerpt;
mod index;
mod links;
mod narrator;
mod pages;
mod script;
mod telling;

use rayon::prelude::*;

pub use telling::is_lock_file;

use crate::assemble::{Assembled, Assembler, Unit};
use crate::check::Verdict;
use crate::course::Lesson;
use crate::diagnostic::{Error, Result};
use crate::tree::{self, File, RelPath, Tree};

pub const README: &str = "README.md";
pub const DELIVERY: &str = "DELIVERY.md";
pub const CHECKSUMS: &str = "SHA256SUMS";

/// A delivered folder. Its type keeps generated files from ever being taken for a source state.
pub struct Handout {
    pub folder: RelPath,
    /// `README.md`, or `LESSON.md` where the lesson has a README of its own.
    pub page: &'static str,
    pub files: Tree,
}

/// One lesson at every stage.
pub struct Delivered<'a> {
    pub lesson: &'a Lesson,
    pub assembled: &'a Assembled,
    pub verdict: &'a Verdict,
    pub handout: Handout,
    pub exercise: Option<Handout>,
}

pub struct Delivery<'a> {
    pub lessons: Vec<Delivered<'a>>,
    /// All of it, by path in the output folder.
    pub files: Tree,
}

/// What the pages are made from.
struct Material<'a> {
    assembler: &'a Assembler<'a>,
    assembled: &'a [Assembled],
    verdicts: &'a [Verdict],
    /// How templates see each lesson.
    views: Vec<pages::View<'a>>,
}

pub fn render<'a>(
    assembler: &'a Assembler,
    assembled: &'a [Assembled],
    verdicts: &'a [Verdict],
) -> Result<Delivery<'a>> {
    let course = assembler.course;
    let views = course.lessons.iter().zip(assembled).zip(verdicts);
    let views = views
        .map(|((lesson, assembled), verdict)| pages::View::new(lesson, assembled, verdict))
        .collect();
    let material = Material {
        assembler,
        assembled,
        verdicts,
        views,
    };
    let lessons: Vec<Result<_>> = (course.lessons.par_iter())
        .map(|lesson| deliver(&material, lesson).map_err(|error| error.within(lesson.label())))
        .collect();
    let lessons = lessons.into_iter().collect::<Result<Vec<_>>>()?;
    let handouts = lessons
        .iter()
        .flat_map(|lesson| std::iter::once(&lesson.handout).chain(&lesson.exercise));
    let files = handouts.flat_map(|handout| {
        handout
            .files
            .iter()
            .map(|(path, file)| (handout.folder.join(path), file.clone()))
    });
    let files: Tree = files.chain(index::files(&material, &lessons)?).collect();
    links::check(&lessons, &files)?;
    Ok(Delivery { lessons, files })
}

fn deliver<'a>(material: &Material<'a>, lesson: &'a Lesson) -> Result<Delivered<'a>> {
    let index = lesson.number - 1;
    let (assembled, verdict) = (&material.assembled[index], &material.verdicts[index]);
    let mut extra = lesson.pictures.clone();
    extra.insert(
        RelPath::known(DELIVERY),
        File::new(pages::delivery(material, lesson)?),
    );
    let exercise = assembled.exercise.as_ref().zip(verdict.exercise.as_ref());
    let exercise = exercise.map(|(unit, report)| {
        let page = pages::exercise(material, lesson, unit, report)?;
        Handout::new(material, lesson, unit, page, Tree::default())
    });
    Ok(Delivered {
        handout: Handout::new(
            material,
            lesson,
            &assembled.lesson,
            pages::readme(material, lesson)?,
            extra,
        )?,
        exercise: exercise.transpose()?,
        lesson,
        assembled,
        verdict,
    })
}

fn page_name(unit: &Unit) -> &'static str {
    let has_own = unit
        .files
        .paths()
        .any(|path| path.eq_ignore_ascii_case(README));
    if has_own { "LESSON.md" } else { README }
}

impl Handout {
    fn new(
        material: &Material,
        lesson: &Lesson,
        unit: &Unit,
        text: String,
        mut extra: Tree,
    ) -> Result<Self> {
        let page = page_name(unit);
        extra.insert(RelPath::known(page), File::new(text));
        extra.insert(RelPath::known(CHECKSUMS), File::new(""));
        let mut files = unit.files.clone();
        for (path, file) in extra {
            let twin = unit
                .files
                .paths()
                .find(|own| own.eq_ignore_ascii_case(&path))
                .or(unit.files.obstacle(&path));
            if let Some(own) = twin {
                let error = Error::new(format!(
                    "{own} clashes with {path}, which is generated or comes from beside lesson.md"
                ));
                return Err(material
                    .assembler
                    .point_at(error, lesson, &lesson.source, own)
                    .help("rename it"));
            }
            files.insert(path, file);
        }
        if let Some((path, why)) = tree::unportable(&files) {
            return Err(Error::new(format!(
                "{path} cannot be unpacked on every platform: {why}"
            ))
            .help("rename it"));
        }
        let listed = files.iter().filter(|(path, _)| path.as_str() != CHECKSUMS);
        let sums: String = listed
            .map(|(path, file)| format!("{}  {path}\n", file.blob.hash()))
            .collect();
        files.insert(RelPath::known(CHECKSUMS), File::new(sums));
        Ok(Self {
            folder: unit.folder.clone(),
            page,
            files,
        })
    }
}

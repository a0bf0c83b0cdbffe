use rayon::prelude::*;

use super::terminal::{self, counted};
use super::{Exit, Place};
use crate::course::{Course, Lesson};
use crate::diagnostic::Result;
use crate::handout::is_lock_file;
use crate::patch;
use crate::patch::lines::{self, Kind};

/// Show the series at a glance
#[derive(clap::Args)]
#[command(after_help = "\
Each lesson has its position, slug, changed files, lines added and removed (without lock files and
binaries) and title.

Example:
  lessonsmith list")]
pub struct Args {}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let course = place.course()?;
        let sizes: Vec<_> = course
            .lessons
            .par_iter()
            .map(|lesson| size(&course, lesson))
            .collect();
        let width = course
            .lessons
            .iter()
            .map(|lesson| lesson.slug.chars().count())
            .max()
            .unwrap_or(0);
        let line = |(lesson, (files, added, removed)): (&Lesson, _)| {
            let (files, added, removed) = (
                counted(files, "file"),
                format!("+{added}"),
                format!("-{removed}"),
            );
            let title = lesson.title.replace(char::is_control, " ");
            format!(
                "{:>3}  {:width$}  {files:>9} {added:>6} {removed:>5}  {title}\n",
                lesson.number, lesson.slug
            )
        };
        terminal::write(
            course
                .lessons
                .iter()
                .zip(sizes)
                .map(line)
                .collect::<String>()
                .as_bytes(),
        )?;
        Ok(Exit::Done)
    }
}

fn size(course: &Course, lesson: &Lesson) -> (usize, usize, usize) {
    let before = course.source_before(lesson);
    let changes = patch::changes(&before, &lesson.source);
    let typed = changes.iter().filter(|change| {
        !is_lock_file(change.path()) && !change.files().any(|file| file.blob.is_binary())
    });
    let rows: Vec<_> = typed
        .flat_map(|change| lines::rows(change.contents().0, change.contents().1))
        .collect();
    let count = |kind| rows.iter().filter(|row| row.kind == kind).count();
    (changes.len(), count(Kind::Added), count(Kind::Removed))
}

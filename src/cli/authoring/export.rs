use std::path::PathBuf;

use crate::assemble::Assembler;
use crate::cli::terminal::{counted, say};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::exchange;

/// Write the lessons out as plain folders, or as a git repository
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith export --folders ../steps
  lessonsmith export --git ../history")]
pub struct Args {
    /// Write DIR/lesson-01 and so on
    #[arg(
        long,
        value_name = "DIR",
        required_unless_present = "git",
        conflicts_with = "git"
    )]
    folders: Option<PathBuf>,
    /// Make a repository with one tagged commit for each lesson
    #[arg(long, value_name = "DIR")]
    git: Option<PathBuf>,
    /// Also write the includes and the files of templates/lesson/
    #[arg(long)]
    assembled: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let course = place.course()?;
        let assembler = self
            .assembled
            .then(|| Assembler::new(&course))
            .transpose()?;
        let mut lessons = Vec::new();
        for lesson in &course.lessons {
            let files = match &assembler {
                Some(assembler) => assembler
                    .files(lesson, &lesson.source)
                    .map_err(|error| error.within(lesson.label()))?,
                None => lesson.source.clone(),
            };
            lessons.push((lesson, files));
        }
        let export = if self.git.is_some() {
            exchange::export_git
        } else {
            exchange::export_folders
        };
        let out = self.git.or(self.folders).unwrap_or_default();
        export(&lessons, &out)?;
        say(format_args!(
            "Exported {} to {}",
            counted(lessons.len(), "lesson"),
            out.display()
        ))?;
        if !self.assembled && !course.includes.is_empty() {
            say("The includes are left out; `--assembled` writes them too.")?;
        }
        Ok(Exit::Done)
    }
}

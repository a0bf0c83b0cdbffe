use std::path::PathBuf;

use super::terminal::{self, counted, shown};
use super::verify::Jobs;
use super::{Exit, Place, progress, report};
use crate::course::layout;
use crate::diagnostic::Result;
use crate::pipeline::{self, Options};

/// Assemble and verify every lesson, then write the folders, the reader and the zip
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith build
  lessonsmith build --no-verify --out /tmp/preview")]
pub struct Args {
    /// Write here [default: dist/ in the course]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run no checks; every page says so
    #[arg(long)]
    no_verify: bool,
    /// Leave out the HTML reader (index.html and reader/)
    #[arg(long)]
    no_reader: bool,
    /// Go on over files in the output that were edited by hand, and keep them aside
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    jobs: Jobs,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let course = place.course_to_check()?;
        let options = Options {
            out: self.out.unwrap_or_else(|| course.root.join(layout::DIST)),
            lanes: (!self.no_verify).then(|| self.jobs.count()),
            reader: !self.no_reader,
            force: self.force,
        };
        let built = progress::showing(|events| pipeline::build(&course, &options, events))?;
        report::failures(built.lessons.iter().zip(&built.verdicts));
        terminal::say(report::summary(&built.verdicts))?;
        let Some(published) = built.published else {
            terminal::say(
                "Nothing was written. `lessonsmith edit LESSON` opens a lesson to fix it.",
            )?;
            return Ok(Exit::NeedsAuthor);
        };
        if let Some(folder) = &published.set_aside {
            terminal::say(format_args!(
                "The files that were in the way are now in {}",
                shown(folder)
            ))?;
        }
        let done = match (published.written, published.removed) {
            (0, 0) => "is up to date".to_owned(),
            (written, 0) => format!("is ready ({} written)", counted(written, "file")),
            (written, removed) => {
                format!(
                    "is ready ({} written, {removed} removed)",
                    counted(written, "file")
                )
            }
        };
        terminal::say(format_args!("{} {done}", shown(&published.zip)))?;
        Ok(Exit::Done)
    }
}

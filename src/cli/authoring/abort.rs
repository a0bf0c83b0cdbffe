use super::{begin, tell};
use crate::cli::terminal::say;
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::edit;

/// Give up the edit in progress, keeping a copy of your work
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  lessonsmith abort")]
pub struct Args {}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let (subject, kept) = edit::abort(begin(&place.root()?)?)?;
        say(format_args!("Closed {subject}. The course is as it was."))?;
        tell::kept(&kept)?;
        Ok(Exit::Done)
    }
}

use super::{desk, tell};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;

/// Move a lesson, with its changes, to another place in the series
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith move logging --after 2
  lessonsmith move 5 --after 0")]
pub struct Args {
    /// A position, a slug, or a name such as lesson-03
    lesson: String,
    /// The lesson that it will follow, or 0 for the front
    #[arg(long, value_name = "LESSON")]
    after: String,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let outcome = desk(&root)?.move_lesson(&self.lesson, &self.after)?;
        tell::carried(&root, &outcome)
    }
}

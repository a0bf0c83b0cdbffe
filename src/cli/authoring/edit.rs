use super::{desk, tell};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;

/// Put a lesson in work/, ready for cargo and an editor
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith edit 3
  lessonsmith edit search")]
pub struct Args {
    /// A position, a slug, or a name such as lesson-03
    lesson: String,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let outcome = desk(&root)?.edit(&self.lesson)?;
        tell::opened(&root, &outcome)
    }
}

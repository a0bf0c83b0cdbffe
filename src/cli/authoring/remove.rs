use super::{desk, tell};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;

/// Take a lesson out of the series, and its changes out of the later ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith remove logging
  lessonsmith remove 4 --keep-changes")]
pub struct Args {
    /// A position, a slug, or a name such as lesson-03
    lesson: String,
    /// Fold its changes into the next lesson
    #[arg(long)]
    keep_changes: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let outcome = desk(&root)?.remove(&self.lesson, self.keep_changes)?;
        tell::carried(&root, &outcome)
    }
}

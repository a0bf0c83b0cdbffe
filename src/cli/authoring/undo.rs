use super::{desk, tell};
use crate::cli::terminal::say;
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::transaction::Direction;

/// Take back the last change that a command made to the course
#[derive(clap::Args)]
#[command(after_help = "\
The last 20 changes can be taken back, one at a time.

Examples:
  lessonsmith undo
  lessonsmith undo --redo")]
pub struct Args {
    /// Make the change that was last undone again
    #[arg(long)]
    redo: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let direction = if self.redo {
            Direction::Redo
        } else {
            Direction::Undo
        };
        let outcome = desk(&place.root()?)?.undo(direction)?;
        let subject = &outcome.subject;
        match direction {
            Direction::Undo => say(format_args!(
                "Undid {subject}. `lessonsmith undo --redo` brings it back."
            ))?,
            Direction::Redo => say(format_args!("Redid {subject}."))?,
        }
        tell::kept(&outcome.kept)?;
        Ok(Exit::Done)
    }
}

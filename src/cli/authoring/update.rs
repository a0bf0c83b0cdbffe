use super::{desk, tell};
use crate::cli::terminal::{self, BUSY, say};
use crate::cli::{Exit, Place};
use crate::course::Lesson;
use crate::diagnostic::Result;
use crate::diagnostic::listing;
use crate::edit::Update;

/// Update the locked dependencies of every lesson to one set of versions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith update
  lessonsmith update serde --precise 1.0.200
  lessonsmith update --lock")]
pub struct Args {
    /// Update only this package
    #[arg(value_name = "CRATE")]
    package: Option<String>,
    /// Move CRATE to exactly this version
    #[arg(long, value_name = "VERSION", requires = "package")]
    precise: Option<String>,
    /// Give a Cargo.lock to each lesson that has none
    #[arg(long)]
    lock: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let (
            root,
            Self {
                package,
                precise,
                lock,
            },
        ) = (place.root()?, self);
        let progress = |lesson: &Lesson| terminal::status(BUSY, "Updating", lesson.label());
        let (updated, outcome) = desk(&root)?.update(
            &Update {
                package,
                precise,
                lock,
            },
            &progress,
        )?;
        if !updated.has_locks {
            say(
                "No lesson has a Cargo.lock. `lessonsmith update --lock` gives one to each crate.",
            )?;
            return Ok(Exit::Done);
        }
        for (name, (from, to)) in &updated.moves {
            say(format_args!(
                "  {name} {} -> {}",
                listing(from, ", "),
                listing(to, ", ")
            ))?;
        }
        if !updated.locked.is_empty() {
            say(format_args!(
                "Gave a Cargo.lock to {}.",
                tell::lessons(&updated.locked)
            ))?;
        }
        tell::carried(&root, &outcome)
    }
}

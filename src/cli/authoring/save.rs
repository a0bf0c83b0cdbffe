use super::{desk, tell};
use crate::cli::terminal;
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::edit::Locks;

/// Save work/ into its lesson, and carry the change through the later ones
#[derive(clap::Args)]
#[command(after_help = "\
At a conflict, the later lesson appears in work/ with markers. Resolve them and save again: the
course changes once, at the end.

Example:
  lessonsmith save")]
pub struct Args {
    /// Do not run cargo to make each Cargo.lock fit its manifests
    #[arg(long)]
    keep_locks: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let locks = if self.keep_locks {
            Locks::Keep
        } else {
            Locks::Resolve
        };
        let saved = desk(&root)?.save(locks)?;
        match saved {
            Ok(outcome) => tell::carried(&root, &outcome),
            Err(unresolved) => {
                terminal::error(&unresolved);
                Ok(Exit::NeedsAuthor)
            }
        }
    }
}

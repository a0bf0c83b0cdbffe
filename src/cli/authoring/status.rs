use super::{desk, tell};
use crate::cli::diff;
use crate::cli::terminal::say;
use crate::cli::{Exit, Place};
use crate::course::layout;
use crate::diagnostic::Result;

/// Show the lesson in work/ and what has changed in it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith status
  lessonsmith status --diff")]
pub struct Args {
    /// Show the changes themselves, as a patch
    #[arg(long)]
    diff: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        // A course that was never edited may be read-only.
        let status = if root.join(layout::STATE).exists() {
            desk(&root)?.status()
        } else {
            None
        };
        if self.diff {
            status
                .iter()
                .try_for_each(|status| diff::print(&status.trees.0, &status.trees.1))?;
            return Ok(Exit::Done);
        }
        let Some(status) = status else {
            say("No lesson is being edited. `lessonsmith edit LESSON` puts one in work/.")?;
            return Ok(Exit::Done);
        };
        let (work, open) = (tell::work(&root), &status.open);
        match (status.is_pending, status.edited.is_empty()) {
            (true, _) if status.subject.ends_with(open) => say(format_args!(
                "{work} holds {}, not saved yet.",
                status.subject
            ))?,
            (true, _) => say(format_args!("{work} holds {open}, for {}.", status.subject))?,
            (false, true) => say(format_args!("{work} holds {open}, with nothing to save."))?,
            (false, false) => say(format_args!("{work} holds {open}."))?,
        }
        tell::conflicts(&status.conflicts)?;
        tell::edits(&status.edited)?;
        let unsaved = [
            (
                &status.links,
                "link",
                " (cannot be saved: put a copy in its place)",
            ),
            (
                &status.left,
                "ignored",
                " (the lesson has no lock; `lessonsmith update --lock` gives it one)",
            ),
            (&status.ignored, "ignored", ""),
        ];
        for (paths, word, why) in unsaved {
            paths
                .iter()
                .try_for_each(|path| say(format_args!("  {word:8}  {path}{why}")))?;
        }
        if status.is_pending || !status.edited.is_empty() {
            let when = if status.conflicts.is_empty() {
                ""
            } else {
                "Once the conflicts are resolved, "
            };
            say(format_args!(
                "{when}`lessonsmith save` carries it on; `lessonsmith abort` gives it up."
            ))?;
        }
        Ok(Exit::Done)
    }
}

use super::{begin, tell};
use crate::cli::terminal::{counted, say};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::edit;
use crate::patch::Move;

/// Re-anchor hunks after a patch was edited by hand
#[derive(clap::Args)]
#[command(after_help = "\
A hunk is moved only to a place where its lines match exactly and nothing else could be meant.

Example:
  lessonsmith refresh")]
pub struct Args {}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let refreshed = edit::refresh(&begin(&place.root()?)?)?;
        for (
            patch,
            Move {
                path,
                from,
                to,
                heading,
            },
        ) in &refreshed.moves
        {
            let under = if heading.is_empty() {
                String::new()
            } else {
                format!(", under `{heading}`")
            };
            say(format_args!("{patch}: {path} line {from} -> {to}{under}"))?;
        }
        match refreshed.moves.len() {
            0 => say("Every patch applies as it is.")?,
            count => say(format_args!("Moved {}.", counted(count, "hunk")))?,
        }
        tell::kept(&refreshed.kept)?;
        Ok(Exit::Done)
    }
}

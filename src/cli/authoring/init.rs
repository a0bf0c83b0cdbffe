use std::path::PathBuf;

use super::begin_in;
use crate::cli::terminal::{say, shown};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::scaffold::{self, WORKFLOW};

/// Start a course: three small Rust lessons that build at once
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith init my-course
  lessonsmith init                 in this folder")]
pub struct Args {
    /// The course's folder, made if need be [default: this one]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let mut folder = place.start();
        folder.extend(&self.dir);
        scaffold::check_room(&folder)?;
        let transaction = begin_in(&folder)?;
        scaffold::init(&transaction)?;
        let (root, there) = match shown(&transaction.root) {
            here if here == "." => ("this folder".to_owned(), "Next"),
            root => (root, "In that folder"),
        };
        say(format_args!(
            "Started a course of 3 lessons in {root}. {there}:\n  \
             lessonsmith build     check every lesson, and write dist/\n  \
             lessonsmith edit 1    change the first lesson\n\
             Before you push it to GitHub, set the line marked EDIT in {WORKFLOW}."
        ))?;
        Ok(Exit::Done)
    }
}

use std::io::IsTerminal;

use clap::builder::styling::Style;

use super::terminal::{self, BAD, BUSY, GOOD};
use super::{Exit, Place};
use crate::diagnostic::Result;
use crate::patch;
use crate::tree::Tree;

/// Show one lesson's changes, or those between two lessons
#[derive(clap::Args)]
#[command(after_help = "\
When it is not going to a terminal, the output is a patch that `git apply` accepts.

Examples:
  lessonsmith diff roles
  lessonsmith diff 3 7")]
pub struct Args {
    /// A position, a slug, or a name such as lesson-03
    lesson: String,
    /// Show what turns the first lesson into this one
    #[arg(value_name = "LESSON")]
    other: Option<String>,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let course = place.course()?;
        let lesson = course.lesson(&self.lesson)?;
        match &self.other {
            None => print(&course.source_before(lesson), &lesson.source)?,
            Some(other) => print(&lesson.source, &course.lesson(other)?.source)?,
        }
        Ok(Exit::Done)
    }
}

/// Prints the difference: for reading on a terminal, and exactly elsewhere.
pub fn print(old: &Tree, new: &Tree) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return terminal::write(&patch::write(old, new));
    }
    let (mut shown, mut in_header, has_colour) = (String::new(), false, terminal::has_colour());
    for line in String::from_utf8_lossy(&patch::write_for_reading(old, new)).lines() {
        in_header = line.starts_with("diff ") || (in_header && !line.starts_with("@@"));
        let style = match line.chars().next() {
            _ if !has_colour => Style::new(),
            _ if in_header => Style::new().bold(),
            Some('+') => GOOD,
            Some('-') => BAD,
            Some('@') => BUSY,
            _ => Style::new(),
        };
        shown += &format!("{style}{}{style:#}\n", line.replace('\x1b', "␛"));
    }
    terminal::write(shown.as_bytes())
}

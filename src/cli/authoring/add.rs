use super::{desk, tell};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::exchange;

/// Start a new lesson in work/; `save` puts it in the course
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith add errors
  lessonsmith add logging --after 6 --title \"Say what happens\"")]
pub struct Args {
    /// The lesson's lasting name, such as first-tool
    slug: String,
    /// Put it after this lesson, or with 0 at the front [default: after the last]
    #[arg(long, value_name = "LESSON")]
    after: Option<String>,
    /// Its title [default: the slug as words]
    #[arg(long)]
    title: Option<String>,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let title = self.title.unwrap_or_else(|| exchange::words(&self.slug));
        let outcome = desk(&root)?.add(&self.slug, title, self.after.as_deref())?;
        tell::opened(&root, &outcome)
    }
}

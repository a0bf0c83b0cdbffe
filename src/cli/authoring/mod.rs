//! The commands that change a course.

use super::{Exit, Place};
use crate::diagnostic::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _place: &Place) -> Result<Exit> {
        match self {}
    }
}

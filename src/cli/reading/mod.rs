//! The commands around the reader and the archive.

mod identify;
mod serve;

use super::{Exit, Place};
use crate::diagnostic::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(serve::Args),
    Identify(identify::Args),
}

impl Command {
    pub fn run(self, place: &Place) -> Result<Exit> {
        match self {
            Self::Serve(args) => args.run(place),
            Self::Identify(args) => args.run(),
        }
    }
}

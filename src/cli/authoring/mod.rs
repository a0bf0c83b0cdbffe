//! The commands that change a course.

mod abort;
mod add;
mod edit;
mod export;
mod import;
mod init;
mod r#move;
mod refresh;
mod remove;
mod save;
mod status;
mod tell;
mod undo;
mod update;

use std::fs;
use std::path::Path;

use super::terminal::{self, BUSY};
use super::{Exit, Place};
use crate::diagnostic::{Cannot, Result};
use crate::edit::Desk;
use crate::transaction::Transaction;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Edit(edit::Args),
    Status(status::Args),
    Save(save::Args),
    Abort(abort::Args),
    Undo(undo::Args),
    Add(add::Args),
    Move(r#move::Args),
    Remove(remove::Args),
    Refresh(refresh::Args),
    Update(update::Args),
    Import(import::Args),
    Export(export::Args),
}

impl Command {
    pub fn run(self, place: &Place) -> Result<Exit> {
        match self {
            Self::Init(args) => args.run(place),
            Self::Edit(args) => args.run(place),
            Self::Status(args) => args.run(place),
            Self::Save(args) => args.run(place),
            Self::Abort(args) => args.run(place),
            Self::Undo(args) => args.run(place),
            Self::Add(args) => args.run(place),
            Self::Move(args) => args.run(place),
            Self::Remove(args) => args.run(place),
            Self::Refresh(args) => args.run(place),
            Self::Update(args) => args.run(place),
            Self::Import(args) => args.run(place),
            Self::Export(args) => args.run(place),
        }
    }
}

fn begin(root: &Path) -> Result<Transaction> {
    Transaction::begin(root, || {
        terminal::status(
            BUSY,
            "Waiting",
            "for another command to finish with this course",
        )
    })
}

/// For a folder that need not exist or hold a course yet.
fn begin_in(folder: &Path) -> Result<Transaction> {
    begin(
        &(fs::create_dir_all(folder).and_then(|()| dunce::canonicalize(folder)))
            .cannot("create", folder)?,
    )
}

fn desk(root: &Path) -> Result<Desk> {
    Desk::new(begin(root)?)
}

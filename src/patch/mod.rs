//! Git's diff format: read in full, applied exactly, and written so that `git apply` accepts it.
//!
//! The parser and applier are our own because errors need line spans and nothing may be dropped:
//! a hunk applies at its line or is an error, where other tools move it to a look-alike place.

mod apply;
mod binary;
mod changes;
mod header;
mod hunk;
pub mod lines;
mod names;
mod parse;
mod place;
mod source;
mod write;

use std::ops::Range;

pub use changes::{Change, changes};
pub use place::Move;
pub use write::{write, write_for_reading};

use crate::diagnostic::Result;
use crate::tree::{RelPath, Tree};
use source::Source;

/// Applies the patch `bytes`, from the file `name`, to `tree`.
pub fn apply(name: &str, bytes: &[u8], tree: &Tree) -> Result<Tree> {
    apply::all(&Source::new(name, bytes)?, tree, None)
}

/// Like [`apply`], but a hunk that clearly belongs at another line is moved there and reported.
pub fn reanchor(name: &str, bytes: &[u8], tree: &Tree) -> Result<(Tree, Vec<Move>)> {
    let mut moves = Vec::new();
    let tree = apply::all(&Source::new(name, bytes)?, tree, Some(&mut moves))?;
    Ok((tree, moves))
}

/// One file's part of a patch.
struct Section<'a> {
    /// Where its first line is in the patch.
    at: Range<usize>,
    action: Action,
    /// The file written or, for a deletion, removed.
    path: RelPath,
    /// The new exec bit, where the patch states one.
    executable: Option<bool>,
    body: Body<'a>,
}

#[derive(PartialEq)]
enum Action {
    Create,
    Delete,
    Modify,
    Rename(RelPath),
    Copy(RelPath),
}

enum Body<'a> {
    Text(Vec<hunk::Hunk<'a>>),
    Binary(binary::Payload<'a>),
}

//! Changes a lesson in `work/`, or the order of the lessons, and carries that through the rest.
//!
//! Until the end, only the [`session`] is stored: the plan, and what the author made of each lesson
//! they were shown. Every `save` starts again from the course as it is then, so whatever changed
//! in the meantime is merged like any other change.

mod capture;
mod carry;
mod desk;
mod locks;
mod plan;
mod refresh;
mod session;
mod work;

use std::path::PathBuf;

pub use capture::{Edited, Route, Verb};
pub use carry::Locks;
pub use desk::{Desk, abort, unsaved};
pub use locks::{Update, Updated};
pub use refresh::refresh;

use crate::merge::Conflict;
use crate::tree::{RelPath, Tree};

/// What a command did.
#[derive(Default)]
pub struct Outcome {
    /// Such as "the edit to lesson 3 (search)".
    pub subject: String,
    /// What was taken from `work/`.
    pub edited: Vec<Edited>,
    /// Whether any file of the course was changed.
    pub is_written: bool,
    /// The numbers of the lessons whose code differs now.
    pub changed: Vec<usize>,
    /// Lessons and files in which an earlier resolution was used again.
    pub repeated: Vec<(usize, RelPath)>,
    pub notes: Vec<String>,
    /// The lesson that is in `work/` now.
    pub open: Option<String>,
    /// If there are any, they are in that lesson, and the course has not changed yet.
    pub conflicts: Vec<Conflict>,
    pub kept: Option<PathBuf>,
}

/// The edit in progress.
pub struct Status {
    pub subject: String,
    pub open: String,
    /// Whether there is a plan or a resolution to save, even with no file edited.
    pub is_pending: bool,
    pub edited: Vec<Edited>,
    /// Those that are not resolved yet.
    pub conflicts: Vec<Conflict>,
    /// What is in `work/` and will not be saved, apart from droppings.
    pub ignored: Vec<RelPath>,
    /// Locks that cargo made for a lesson that has none.
    pub left: Vec<RelPath>,
    pub links: Vec<RelPath>,
    /// The lesson as it was put in `work/`, and as it is there now.
    pub trees: (Tree, Tree),
}

//! Brings in a course kept as folders or commits, and writes one out as either.

mod contain;
mod export;
mod folders;
mod git;
mod git_files;
mod history;
mod import;
mod naming;
mod objects;

use std::collections::BTreeSet;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub use contain::{Reference, Replacement};
pub use export::{export_folders, export_git};
pub use folders::read_folders;
pub use git_files::tell_git;
pub use history::{Revisions, read_history};
pub use import::{Import, Imported};
pub use naming::{name_for, words};

use crate::diagnostic::{Cannot, Result};
use crate::tree::Tree;

/// One step of a course kept in another form.
pub struct State {
    /// What its slug is made from.
    pub name: String,
    pub title: String,
    pub files: Tree,
}

#[derive(Default)]
pub struct Source {
    pub states: Vec<State>,
    /// The build output and excluded files that were left behind.
    pub skipped: BTreeSet<String>,
}

/// What an import leaves out.
pub struct Excluded(Gitignore);

impl Excluded {
    /// `patterns` are as in a .gitignore.
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        let built = ["node_modules/", "__pycache__/", ".venv/"].into_iter();
        for pattern in built.chain(patterns.iter().map(String::as_str)) {
            builder
                .add_line(None, pattern)
                .cannot("use the pattern", pattern)?;
        }
        builder.build().map(Self).cannot("use", "--exclude")
    }

    fn has(&self, path: impl AsRef<Path>, is_folder: bool) -> bool {
        self.0.matched(path, is_folder).is_ignore()
    }
}

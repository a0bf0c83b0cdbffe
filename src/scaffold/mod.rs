//! What a new course starts with.

mod git_files;

use std::path::Path;

pub use git_files::tell_git;

use crate::tree;

/// A name for the course in `root` that suits both an archive and a crate.
pub fn name_for(root: &Path) -> String {
    let folder = root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric());
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if name.is_empty() || tree::name_fault(&name).is_some() {
        "course".to_owned()
    } else {
        name
    }
}

//! Which Rust a folder gets.

use std::collections::BTreeSet;

use super::MANIFEST;
use crate::check::Check;
use crate::tree::Tree;

pub const FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
/// Programs whose versions follow from the toolchain's.
pub const PROGRAMS: [&str; 6] = [
    "cargo",
    "rustc",
    "rustdoc",
    "rustfmt",
    "cargo-fmt",
    "cargo-clippy",
];

/// The files of a lesson that choose its toolchain.
pub fn pins(files: &Tree) -> Tree {
    FILES
        .iter()
        .filter_map(|name| files.entry(name))
        .map(|(path, file)| (path.clone(), file.clone()))
        .collect()
}

/// Commands that print the versions of every toolchain that the checks use; none without Rust.
pub fn version_commands(files: &Tree, checks: &[Check]) -> BTreeSet<Vec<String>> {
    let is_rust = files
        .paths()
        .any(|path| path.name() == MANIFEST || path.ends_with(".rs"));
    let mut choices: BTreeSet<Option<String>> = is_rust.then_some(None).into_iter().collect();
    for words in checks
        .iter()
        .filter(|check| check.skip.is_none())
        .map(Check::words)
    {
        if words
            .first()
            .is_some_and(|program| PROGRAMS.contains(&program.as_str()))
        {
            choices.insert(words.get(1).filter(|word| word.starts_with('+')).cloned());
        }
    }
    let command = |program: &str, choice: &Option<String>| {
        [Some(program), choice.as_deref(), Some("-vV")]
            .into_iter()
            .flatten()
            .map(str::to_owned)
            .collect()
    };
    choices
        .iter()
        .map(|choice| command("rustc", choice))
        .collect()
}

//! The record of what builds have written into an output folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Result;
use crate::disk;
use crate::tree::{Hash, RelPath};

#[derive(Serialize, Deserialize, Default, Clone, PartialEq)]
pub struct Ledger {
    /// What each path may hold: more than one hash while a build is under way.
    pub files: BTreeMap<RelPath, Vec<Hash>>,
    /// The hash of what was last packed, and of the zip that gave.
    pub zip: Option<(Hash, Hash)>,
}

impl Ledger {
    /// A missing or damaged ledger claims nothing, so nothing will be overwritten.
    pub fn read(path: &Path) -> Self {
        fs::read(path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn of(files: impl Iterator<Item = (RelPath, Hash)>, zip: (Hash, Hash)) -> Self {
        Self {
            files: files.map(|(path, hash)| (path, vec![hash])).collect(),
            zip: Some(zip),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn wrote(&self, path: &str, hash: Hash) -> bool {
        self.files
            .get(path)
            .is_some_and(|hashes| hashes.contains(&hash))
    }

    pub fn merged_with(&self, new: &Self) -> Self {
        let mut both = Self {
            files: self.files.clone(),
            zip: new.zip,
        };
        for (path, hashes) in &new.files {
            let known = both.files.entry(path.clone()).or_default();
            known.extend(hashes.iter().filter(|hash| !self.wrote(path, **hash)));
        }
        both
    }

    /// Writes this at `path`, which holds `current`.
    pub fn replace(&self, current: &Self, path: &Path) -> Result<()> {
        if self == current {
            return Ok(());
        }
        disk::replace_file(path, &serde_json::to_vec(self).expect("plain data"))
    }
}

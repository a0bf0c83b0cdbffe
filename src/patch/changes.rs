//! Which files differ between two trees, with renames found.

use std::collections::HashMap;

use super::lines;
use crate::tree::{File, RelPath, Tree};

/// Beyond this many bytes to compare, only renames without edits are found.
const RENAME_WORK: usize = 1 << 28;

type Entry<'a> = (&'a RelPath, &'a File);

/// One file before and after. At least one side is there; the paths differ in a rename.
#[derive(Debug, Clone, Copy)]
pub struct Change<'a> {
    pub old: Option<Entry<'a>>,
    pub new: Option<Entry<'a>>,
}

impl<'a> Change<'a> {
    /// The new path, or the old one of a deleted file.
    pub fn path(&self) -> &'a RelPath {
        self.new.or(self.old).expect("a change has a side").0
    }

    pub fn renamed_from(&self) -> Option<&'a RelPath> {
        self.old
            .map(|(path, _)| path)
            .filter(|path| *path != self.path())
    }

    /// The new exec bit, if a file that stays has changed it.
    pub fn new_mode(&self) -> Option<bool> {
        let ((_, old), (_, new)) = self.old.zip(self.new)?;
        (old.executable != new.executable).then_some(new.executable)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a File> + use<'a> {
        self.old.into_iter().chain(self.new).map(|(_, file)| file)
    }

    /// The old and the new bytes; an absent side is empty.
    pub fn contents(&self) -> (&'a [u8], &'a [u8]) {
        let bytes = |side: Option<Entry<'a>>| side.map_or(&[][..], |(_, file)| file.bytes());
        (bytes(self.old), bytes(self.new))
    }
}

/// In order of path.
pub fn changes<'a>(old: &'a Tree, new: &'a Tree) -> Vec<Change<'a>> {
    let mut gone: Vec<_> = old
        .iter()
        .filter(|(path, _)| !new.contains(path))
        .map(Some)
        .collect();
    let mut changes: Vec<Change> = (new.iter())
        .map(|entry| Change {
            old: old.entry(entry.0),
            new: Some(entry),
        })
        .filter(|change| change.old != change.new)
        .collect();
    if !gone.is_empty() {
        let mut added: Vec<_> = changes
            .iter_mut()
            .filter(|change| change.old.is_none())
            .collect();
        pair_identical(&mut gone, &mut added);
        added.retain(|change| change.old.is_none());
        pair_similar(&mut gone, &mut added);
    }
    changes.extend(gone.into_iter().flatten().map(|entry| Change {
        old: Some(entry),
        new: None,
    }));
    changes.sort_by_key(Change::path);
    changes
}

fn pair_identical<'a>(gone: &mut [Option<Entry<'a>>], added: &mut [&mut Change<'a>]) {
    // Among equal files, one that keeps its name is the likelier source.
    for by_name in [true, false] {
        let key = |(path, file): Entry<'a>| (file.blob.hash(), by_name.then(|| path.name()));
        let mut sources: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, entry) in gone.iter().enumerate().rev() {
            if let Some(entry) = entry.filter(|(_, file)| !file.bytes().is_empty()) {
                sources.entry(key(entry)).or_default().push(index);
            }
        }
        for change in added.iter_mut().filter(|change| change.old.is_none()) {
            let source = change
                .new
                .and_then(|entry| sources.get_mut(&key(entry))?.pop());
            change.old = source.and_then(|index| gone[index].take());
        }
    }
}

/// Pairs files that share at least half their bytes in whole lines, the most alike first.
fn pair_similar<'a>(gone: &mut [Option<Entry<'a>>], added: &mut [&mut Change<'a>]) {
    let size: usize = added
        .iter()
        .map(|change| change.contents().1.len() + 64)
        .sum();
    if size.saturating_mul(gone.iter().flatten().count()) > RENAME_WORK {
        return;
    }
    let mut pairs = Vec::new();
    for (from, entry) in gone.iter().enumerate() {
        let Some(old) = entry.map(|(_, file)| file.bytes()) else {
            continue;
        };
        let mut counts: HashMap<&[u8], usize> = HashMap::new();
        lines::split(old).for_each(|line| *counts.entry(line).or_default() += 1);
        for (to, change) in added.iter().enumerate() {
            let new = change.contents().1;
            let larger = old.len().max(new.len()).max(1);
            if old.len().min(new.len()) * 2 < larger {
                continue;
            }
            let mut left = counts.clone();
            let mut take = |line: &&[u8]| {
                left.get_mut(*line)
                    .filter(|n| **n > 0)
                    .map(|n| *n -= 1)
                    .is_some()
            };
            let shared: usize = lines::split(new).filter(&mut take).map(<[u8]>::len).sum();
            if shared * 2 >= larger {
                pairs.push((
                    std::cmp::Reverse(shared as u64 * 1000 / larger as u64),
                    from,
                    to,
                ));
            }
        }
    }
    pairs.sort_unstable();
    for (_, from, to) in pairs {
        if added[to].old.is_none() {
            added[to].old = gone[from].take();
        }
    }
}

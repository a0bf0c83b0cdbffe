//! Learns how the author settled a conflict, so that the next lesson does not ask again.
//!
//! A resolution travels on by itself, as part of the change being carried. What is left for this
//! module is the change that stands where lesson after lesson makes a change of its own.

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, Merged, Sides, diff, text};
use crate::patch::lines::{split, words};
use crate::tree::{RelPath, Tree};

#[derive(Default)]
pub struct Precedents {
    ways: BTreeMap<Signature, Way>,
    deleted: BTreeSet<RelPath>,
}

/// The words that a change adds and removes, whatever stands around them.
type Signature = Vec<(Vec<u8>, isize)>;

#[derive(Clone, Copy)]
enum Way {
    OursFirst,
    TheirsFirst,
    AllLines,
    AllWords,
    StayDeleted,
}

/// A conflict within a file, with the line on either side of it.
pub struct Dispute {
    above: Vec<u8>,
    sides: Sides<Vec<u8>>,
    below: Vec<u8>,
}

impl Dispute {
    pub fn new(before: &[u8], sides: Sides<&[u8]>, after: &[u8]) -> Self {
        Self {
            above: split(before).last().unwrap_or_default().to_vec(),
            sides: sides.map(<[u8]>::to_vec),
            below: split(after).next().unwrap_or_default().to_vec(),
        }
    }

    fn sides(&self) -> Sides<&[u8]> {
        Sides {
            base: &self.sides.base,
            ours: &self.sides.ours,
            theirs: &self.sides.theirs,
        }
    }

    fn became(&self, text: &[u8], file: &[u8]) -> bool {
        let whole = [&self.above, text, &self.below].concat();
        match (self.above.is_empty(), self.below.is_empty()) {
            (true, true) => file == whole,
            (true, false) => file.starts_with(&whole),
            (false, true) => file.ends_with(&whole),
            (false, false) => memchr::memmem::find(file, &whole).is_some(),
        }
    }
}

impl Way {
    const ALL: [Self; 5] = [
        Self::OursFirst,
        Self::TheirsFirst,
        Self::AllLines,
        Self::AllWords,
        Self::StayDeleted,
    ];

    fn apply(self, sides: Sides<&[u8]>) -> Option<Vec<u8>> {
        let Sides { base, ours, theirs } = sides;
        let both = |first: &[u8], second| {
            (base.is_empty() && text::is_whole(first)).then(|| [first, second].concat())
        };
        match self {
            Self::OursFirst => both(ours, theirs),
            Self::TheirsFirst => both(theirs, ours),
            Self::AllLines => text::all_lines(sides),
            Self::AllWords => text::all_words(sides),
            Self::StayDeleted => {
                // Lines added at either end may be new code that has nothing to do with the old.
                let is_inside = |edit: &diff::Edit| {
                    (edit.range.start > 0 && edit.range.end < base.len())
                        || split(edit.text).count() <= split(&base[edit.range.clone()]).count()
                };
                (ours.is_empty() && diff::by_line(base, theirs).iter().all(is_inside))
                    .then(Vec::new)
            }
        }
    }
}

impl Precedents {
    /// `resolved` is what the author made of `merged`.
    pub fn learn(&mut self, merged: &Merged, resolved: &Tree) {
        for conflict in &merged.conflicts {
            if conflict.kind == Kind::DeletedEarlier && !resolved.contains(&conflict.path) {
                self.deleted.insert(conflict.path.clone());
            }
        }
        for (path, dispute) in &merged.disputes {
            let Some(file) = resolved.get(path) else {
                continue;
            };
            let sides = dispute.sides();
            let mut tried = Way::ALL
                .into_iter()
                .filter_map(|way| Some((way, way.apply(sides)?)));
            if let Some((way, text)) = tried.find(|(_, text)| dispute.became(text, file.bytes())) {
                self.ways.insert(signature(sides.theirs, &text), way);
            }
        }
    }

    pub(super) fn settle(&mut self, sides: Sides<&[u8]>) -> Option<Vec<u8>> {
        let way = *self.ways.get(&signature(sides.base, sides.ours))?;
        let text = way.apply(sides)?;
        // These two are the next lesson's base and ours.
        self.ways.insert(signature(sides.theirs, &text), way);
        Some(text)
    }

    pub(super) fn stays_deleted(&mut self, path: &RelPath, renamed: &RelPath) -> bool {
        let stays = self.deleted.contains(path);
        self.deleted.extend(stays.then(|| renamed.clone()));
        stays
    }
}

fn signature(old: &[u8], new: &[u8]) -> Signature {
    let mut counts = BTreeMap::new();
    for (text, step) in [(old, -1), (new, 1)] {
        words(text).for_each(|word| *counts.entry(word).or_insert(0) += step);
    }
    let changed = counts.into_iter().filter(|(_, count)| *count != 0);
    changed
        .map(|(word, count)| (word.to_vec(), count))
        .collect()
}

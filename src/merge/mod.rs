//! Three-way merges of trees. `ours` carries the author's change; `theirs` is a later lesson.

mod conflict;
mod content;
mod diff;
mod lock;
mod manifest;
mod precedent;
mod text;

use std::collections::HashMap;

pub use conflict::{Conflict, Kind, Labels, marker_in};
pub use lock::{Lock, Slot};
pub use precedent::Precedents;

use crate::patch;
use crate::tree::{File, RelPath, Tree};
use precedent::Dispute;

#[derive(Clone, Copy, Default)]
pub struct Sides<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl<T> Sides<T> {
    fn map<U>(self, mut each: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            base: each(self.base),
            ours: each(self.ours),
            theirs: each(self.theirs),
        }
    }
}

impl<T: PartialEq> Sides<T> {
    /// The result, unless the two sides changed it in different ways.
    fn agreed(self) -> Option<T> {
        if self.ours == self.base || self.ours == self.theirs {
            Some(self.theirs)
        } else {
            (self.theirs == self.base).then_some(self.ours)
        }
    }
}

#[derive(Default)]
pub struct Merged {
    /// With markers and spare files where there are conflicts. A lock that both sides changed
    /// holds the packages of both, for cargo to finish.
    pub tree: Tree,
    pub conflicts: Vec<Conflict>,
    /// Files in which a conflict was settled as the author had settled it before.
    pub repeated: Vec<RelPath>,
    disputes: Vec<(RelPath, Dispute)>,
}

struct Merger<'a> {
    labels: &'a Labels,
    precedents: &'a mut Precedents,
    merged: Merged,
    /// Put in last, when every file that leaves its path has left.
    arriving: Vec<(RelPath, File)>,
}

type Entry<'a> = (&'a RelPath, &'a File);

pub fn trees(sides: Sides<&Tree>, labels: &Labels, precedents: &mut Precedents) -> Merged {
    let mut merged = Merged::default();
    if let Some(tree) = sides.agreed() {
        merged.tree = tree.clone();
        return merged;
    }
    merged.tree = sides.theirs.clone();
    let mut merger = Merger {
        labels,
        precedents,
        merged,
        arriving: Vec::new(),
    };
    let fates: HashMap<&RelPath, Option<Entry>> = patch::changes(sides.base, sides.theirs)
        .into_iter()
        .filter_map(|change| Some((change.old?.0, change.new)))
        .collect();
    for change in patch::changes(sides.base, sides.ours) {
        let theirs = (change.old).and_then(|old| fates.get(old.0).copied().unwrap_or(Some(old)));
        if let Some((path, _)) = theirs {
            merger.merged.tree.remove(path);
        }
        match (change.old, change.new, theirs) {
            (Some(base), Some(ours), Some(theirs)) => merger.kept(Sides { base, ours, theirs }),
            (Some(base), Some(ours), None) if !sides.theirs.contains(ours.0) => {
                merger.deleted(base, ours, Kind::DeletedLater)
            }
            (Some(base), None, Some(theirs)) if !sides.ours.contains(theirs.0) => {
                merger.deleted(base, theirs, Kind::DeletedEarlier)
            }
            (_, Some((path, file)), _) | (_, _, Some((path, file))) => {
                merger.arriving.push((path.clone(), file.clone()))
            }
            (_, None, None) => {}
        }
    }
    for (path, file) in std::mem::take(&mut merger.arriving) {
        merger.place(path, file);
    }
    merger.merged
}

impl Merger<'_> {
    /// A file that both sides still have, perhaps under other names.
    fn kept(&mut self, sides: Sides<Entry>) {
        let agreed = sides.map(|(path, _)| path).agreed();
        let path = agreed.unwrap_or(sides.theirs.0);
        let file = File {
            blob: self.content(path, sides.map(|(_, file)| &file.blob)),
            executable: sides.map(|(_, file)| file.executable).agreed() == Some(true),
        };
        if agreed.is_none() {
            self.set_beside(path, sides.ours.1, Kind::Renamed(sides.ours.0.clone()));
        }
        self.arriving.push((path.clone(), file));
    }

    /// A file that one side deleted and the other changed. The change may belong elsewhere now.
    fn deleted(&mut self, base: Entry, (path, file): Entry, kind: Kind) {
        if (base.0 == path && base.1.blob == file.blob) || path.name() == lock::NAME {
            return;
        }
        if kind == Kind::DeletedEarlier && self.precedents.stays_deleted(base.0, path) {
            self.merged.repeated.push(path.clone());
        } else if file.blob.is_binary() {
            self.set_beside(path, file, kind);
        } else {
            let blob = self.whole(path, file.bytes(), kind);
            self.arriving.push((path.clone(), File { blob, ..*file }));
        }
    }

    fn place(&mut self, path: RelPath, mut file: File) {
        let tree = &mut self.merged.tree;
        if tree.has_folder(&path) {
            return self.set_beside(&path, &file, Kind::Folder);
        }
        if let Some(other) = tree.obstacle(&path).cloned()
            && let Some(displaced) = tree.remove(&other)
        {
            self.set_beside(&other, &displaced, Kind::Folder);
        }
        if let Some(theirs) = self.merged.tree.remove(&path) {
            file = File {
                blob: self.both_added(&path, &file, &theirs.blob),
                executable: file.executable || theirs.executable,
            };
        }
        self.merged.tree.insert(path, file);
    }

    /// A conflict that markers cannot show: `file` waits beside `path` for the author to choose.
    fn set_beside(&mut self, path: &RelPath, file: &File, kind: Kind) {
        let tree = &self.merged.tree;
        let (mut name, mut spare) = (path.to_string(), conflict::spare(path));
        while tree.contains(&spare) || tree.obstacle(&spare).is_some() {
            // A file may have taken the place of its folder.
            name = format!("{}_", name.replace('/', "-"));
            spare = conflict::spare(&name);
        }
        self.merged.tree.insert(spare.clone(), file.clone());
        self.merged.conflicts.push(Conflict {
            spare: Some(spare),
            ..Conflict::new(path, kind)
        });
    }
}

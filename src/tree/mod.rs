//! A folder in memory. Cloning a tree shares its contents, so memory follows distinct content.

mod blob;
mod path;
mod portable;

use std::collections::BTreeMap;
use std::ops::Bound;

pub use blob::{Blob, Hash, Hasher};
pub use path::RelPath;
pub use portable::{name_fault, unportable};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub blob: Blob,
    pub executable: bool,
}

impl File {
    pub fn new(content: impl Into<Vec<u8>>) -> Self {
        Self {
            blob: Blob::new(content),
            executable: false,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.blob.bytes()
    }
}

/// Files by path, in byte order. As in git, a folder exists only through its files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree(BTreeMap<RelPath, File>);

impl Tree {
    /// What the first lesson starts from.
    pub fn empty() -> &'static Tree {
        static EMPTY: Tree = Tree(BTreeMap::new());
        &EMPTY
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.0.get(path)
    }

    pub fn entry(&self, path: &str) -> Option<(&RelPath, &File)> {
        self.0.get_key_value(path)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn insert(&mut self, path: RelPath, file: File) -> Option<File> {
        self.0.insert(path, file)
    }

    pub fn remove(&mut self, path: &str) -> Option<File> {
        self.0.remove(path)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&RelPath, &File) -> bool) {
        self.0.retain(|path, file| keep(path, file));
    }

    pub fn iter(&self) -> std::collections::btree_map::Iter<'_, RelPath, File> {
        self.0.iter()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> + Clone {
        self.0.keys()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files at any depth below `folder`, with their full paths.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&RelPath, &File)> + use<'_> {
        // `0` is the character after `/`.
        let (first, end) = (format!("{folder}/"), format!("{folder}0"));
        self.0
            .range::<str, _>((Bound::Included(&*first), Bound::Excluded(&*end)))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.below(folder).next().is_some()
    }

    /// What is below `folder`, as a tree of its own.
    pub fn subtree(&self, folder: &str) -> Tree {
        self.below(folder)
            .filter_map(|(path, file)| Some((path.strip(folder)?, file.clone())))
            .collect()
    }

    /// Puts all of `tree` below `folder`.
    pub fn graft(&mut self, folder: &RelPath, tree: &Tree) {
        self.extend(
            tree.iter()
                .map(|(path, file)| (folder.join(path), file.clone())),
        );
    }

    /// A file that keeps `path` from being one: at one of its folders, or below it.
    pub fn obstacle(&self, path: &RelPath) -> Option<&RelPath> {
        path.folders()
            .find_map(|folder| self.entry(folder))
            .or_else(|| self.below(path).next())
            .map(|(path, _)| path)
    }

    /// Covers every path, content and exec bit.
    pub fn hash(&self) -> Hash {
        let mut hasher = Hasher::default();
        for (path, file) in self {
            hasher.field(path.as_bytes());
            hasher.field(file.blob.hash());
            hasher.field([u8::from(file.executable)]);
        }
        hasher.finish()
    }
}

impl FromIterator<(RelPath, File)> for Tree {
    fn from_iter<I: IntoIterator<Item = (RelPath, File)>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

impl Extend<(RelPath, File)> for Tree {
    fn extend<I: IntoIterator<Item = (RelPath, File)>>(&mut self, files: I) {
        self.0.extend(files);
    }
}

impl IntoIterator for Tree {
    type Item = (RelPath, File);
    type IntoIter = std::collections::btree_map::IntoIter<RelPath, File>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Tree {
    type Item = (&'a RelPath, &'a File);
    type IntoIter = std::collections::btree_map::Iter<'a, RelPath, File>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

//! What the reader keeps in the cache. An entry that is missing, stale, damaged or cannot be written
//! only costs time.

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Shelf};
use crate::transaction::pack::{self, Packed};
use crate::tree::{Hash, Hasher, RelPath, Tree};

/// Some pages of one lesson.
#[derive(Default, Serialize, Deserialize)]
pub struct Pages {
    #[serde(skip)]
    pub files: Tree,
    /// Their text for search, as JSON.
    pub passages: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    pages: Pages,
    seal: Hash,
}

impl Packed for Entry {
    fn trees(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.pages.files]
    }
}

/// The default one keeps nothing.
#[derive(Default)]
pub struct Store {
    cache: Option<Cache>,
    /// Tells this build of the program from another, even of the same version.
    program: String,
}

impl Store {
    pub fn open() -> Self {
        let program = std::env::current_exe().and_then(|path| path.metadata());
        match program.and_then(|file| Ok((file.len(), file.modified()?))) {
            Ok(stamp) => Self {
                cache: Cache::open().ok(),
                program: format!("{} {stamp:?}", env!("CARGO_PKG_VERSION")),
            },
            Err(_) => Self::default(),
        }
    }

    fn read(&self, key: Hash) -> Option<Vec<u8>> {
        self.cache.as_ref()?.get(Shelf::Reader, key)
    }

    fn write(&self, key: Hash, content: &[u8]) {
        if let Some(cache) = &self.cache {
            let _ = cache.put(Shelf::Reader, key, content);
        }
    }

    /// Covers the program too, so what another one stored is never used.
    fn seal(&self, fields: &[&[u8]]) -> Hash {
        let mut hasher = Hasher::default();
        hasher.field(&self.program);
        fields.iter().for_each(|field| hasher.field(field));
        hasher.finish()
    }

    /// The classes of a text's bytes: those stored under `key`, or else what `paint` gives.
    pub fn colours(&self, key: Hash, paint: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let seal = |classes: &[u8]| self.seal(&[key.as_ref(), classes]);
        let stored = self.read(key).unwrap_or_default();
        if let Some((classes, found)) = stored.split_last_chunk::<{ size_of::<Hash>() }>()
            && found == seal(classes).as_ref()
        {
            return classes.to_owned();
        }
        let classes = paint();
        self.write(key, &[&classes, seal(&classes).as_ref()].concat());
        classes
    }

    /// What is in `slot`, if it was made from `inputs`.
    pub fn get(&self, slot: Hash, inputs: Hash) -> Option<Pages> {
        let stored = self.read(slot)?;
        let entry: Entry = pack::read(&RelPath::known("cache"), &stored).ok()?;
        (entry.seal == self.seal_pages(inputs, &entry.pages)).then_some(entry.pages)
    }

    /// Replaces what was in `slot`, so that the cache holds one site for a course however often it
    /// is edited.
    pub fn put(&self, slot: Hash, inputs: Hash, pages: Pages) -> Pages {
        let seal = self.seal_pages(inputs, &pages);
        let mut entry = Entry { pages, seal };
        self.write(slot, &pack::write(&mut entry));
        entry.pages
    }

    fn seal_pages(&self, inputs: Hash, pages: &Pages) -> Hash {
        let files = pages.files.hash();
        self.seal(&[inputs.as_ref(), files.as_ref(), pages.passages.as_bytes()])
    }
}

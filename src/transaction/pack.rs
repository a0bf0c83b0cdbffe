//! A value with trees in it, as one file: a line of JSON, then each distinct content once.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result};
use crate::tree::{Blob, File, RelPath, Tree};

pub trait Packed: Serialize + DeserializeOwned {
    /// The trees, which serde skips, always in one order.
    fn trees(&mut self) -> Vec<&mut Tree>;
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    value: T,
    /// Each file's path, exec bit and index into `sizes`.
    trees: Vec<Vec<(RelPath, bool, usize)>>,
    sizes: Vec<usize>,
}

pub fn write(value: &mut impl Packed) -> Vec<u8> {
    let (mut blobs, mut indexes) = (Vec::new(), HashMap::new());
    let mut entry = |(path, file): (&RelPath, &File)| {
        // Shared contents have one address, which is cheaper to compare than a hash.
        let index = indexes.entry(file.bytes().as_ptr()).or_insert_with(|| {
            blobs.push(file.blob.clone());
            blobs.len() - 1
        });
        (path.clone(), file.executable, *index)
    };
    let trees = value.trees().into_iter();
    let trees = trees
        .map(|tree| tree.iter().map(&mut entry).collect())
        .collect();
    let sizes: Vec<_> = blobs.iter().map(|blob| blob.bytes().len()).collect();
    let total: usize = sizes.iter().sum();
    let mut out = serde_json::to_vec(&Header {
        value,
        trees,
        sizes,
    })
    .expect("it is plain data");
    out.reserve(total + 1);
    out.push(b'\n');
    blobs
        .iter()
        .for_each(|blob| out.extend_from_slice(blob.bytes()));
    out
}

pub fn read<T: Packed>(name: &RelPath, bytes: &[u8]) -> Result<T> {
    let unpack = || {
        let (line, mut rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
        let Header::<T> {
            mut value,
            trees,
            sizes,
        } = serde_json::from_slice(line).ok()?;
        let blobs = sizes
            .iter()
            .map(|size| rest.split_off(..*size).map(Blob::new));
        let blobs: Vec<Blob> = blobs.collect::<Option<_>>()?;
        for (tree, entries) in value.trees().into_iter().zip(trees) {
            for (path, executable, index) in entries {
                let blob = blobs.get(index)?.clone();
                tree.insert(path, File { blob, executable });
            }
        }
        Some(value)
    };
    unpack().ok_or_else(|| {
        Error::new(format!(
            "{name} is damaged, or from another version of lessonsmith"
        ))
    })
}

//! Zip files whose bytes depend on nothing but the tree in them.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek, Write};

use rayon::prelude::*;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::tree::{Blob, File, Hash, RelPath, Tree};

/// Within a few percent of `zip`'s default size, at about twice the speed.
const LEVEL: i64 = 4;

/// Writes `tree` below the folder `top`.
pub fn pack(tree: &Tree, top: &str, out: impl Write + Seek) -> io::Result<()> {
    // Lessons repeat most of their files, so each distinct one is compressed once and then copied.
    let key = |file: &File| (file.blob.hash(), file.executable);
    let distinct: HashMap<_, &File> = tree.iter().map(|(_, file)| (key(file), file)).collect();
    let mut compressed = (distinct.into_par_iter())
        .map(|(key, file)| Ok((key, compress(file)?)))
        .collect::<io::Result<HashMap<_, _>>>()?;
    let mut zip = ZipWriter::new(out);
    for (path, file) in tree {
        let single = compressed
            .get_mut(&key(file))
            .expect("every file was compressed");
        zip.raw_copy_file_rename(single.by_index_raw(0)?, format!("{top}/{path}"))?;
    }
    zip.finish()?.flush()
}

fn compress(file: &File) -> io::Result<ZipArchive<Cursor<Vec<u8>>>> {
    let options = SimpleFileOptions::DEFAULT
        .system(System::Unix)
        .unix_permissions(if file.executable { 0o755 } else { 0o644 })
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(LEVEL));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("file", options)?;
    // One write: the compressed bytes depend on how the input is chunked.
    zip.write_all(file.bytes())?;
    Ok(zip.finish_into_readable()?)
}

/// Reads a whole zip, whoever made it. Equal files share their content.
pub fn unpack(input: impl Read + Seek) -> Result<Tree> {
    let mut zip = ZipArchive::new(input).map_err(unreadable)?;
    limits::SERIES_FILES.check(zip.len() as u64, "the number of files in the zip")?;
    let mut declared: u64 = 0;
    for index in 0..zip.len() {
        let size = zip.by_index_data(index).map_err(unreadable)?.size();
        limits::FILE.check(size, "the size of a file in the zip")?;
        declared += size;
    }
    limits::SERIES.check(declared, "the unpacked size of the zip")?;
    if zip.has_duplicate_names() || zip.has_overlapping_entries().map_err(unreadable)? {
        return Err(unreadable("its entries repeat or overlap"));
    }
    let (mut tree, mut blobs, mut held) = (Tree::default(), HashMap::<Hash, Blob>::new(), 0);
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).map_err(unreadable)?;
        if entry.is_dir() {
            continue;
        }
        let path = RelPath::from_bytes(entry.name_raw())?;
        if entry.is_symlink() || tree.obstacle(&path).is_some() {
            return Err(unreadable(format!("{path} is not a plain file")));
        }
        let (size, mut bytes) = (entry.size(), Vec::new());
        if entry
            .by_ref()
            .take(size + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)? as u64
            != size
        {
            return Err(unreadable(format!("{path} is not the size it claims")));
        }
        let blob = Blob::new(bytes);
        let blob = blobs.entry(blob.hash()).or_insert_with(|| {
            held += size;
            blob
        });
        limits::CONTENT.check(held, "the distinct content of the zip")?;
        let executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        tree.insert(
            path,
            File {
                blob: blob.clone(),
                executable,
            },
        );
    }
    Ok(tree)
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(format!("not a readable zip: {why}"))
        .help("use the zip that `lessonsmith build` wrote")
}

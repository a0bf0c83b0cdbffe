//! Writes the output folder without ever losing what someone else put there.
//!
//! A ledger there lists what builds have written. New files are first staged beside it; then the
//! ledger takes their hashes beside the old ones, and they are moved into place. So after a kill
//! every file is whole, and is still known not to be anyone's work.

mod ledger;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::diagnostic::{Cannot, Result};
use crate::tree::{File, Hash, RelPath, Tree};
use crate::{archive, disk};
use ledger::Ledger;
use survey::Survey;

/// In the output folder: the ledger, the lock, and files on their way in or out.
const OWN: &str = ".lessonsmith";

pub struct Published {
    pub zip: PathBuf,
    pub written: usize,
    pub removed: usize,
    /// Where `force` put the files that it replaced.
    pub set_aside: Option<PathBuf>,
}

/// Makes `out` hold `files`, and `name.zip` with them all.
pub fn publish(out: &Path, name: &str, files: &Tree, force: bool) -> Result<Published> {
    let own = out.join(OWN);
    let _lock = disk::lock(&own.join("lock"))?;
    let staging = own.join("staging");
    disk::remove(&staging)?;
    let published = stage_and_move(out, &staging, name, files, force);
    disk::remove(&staging).and(published)
}

fn stage_and_move(
    out: &Path,
    staging: &Path,
    name: &str,
    files: &Tree,
    force: bool,
) -> Result<Published> {
    let ledger_path = out.join(OWN).join("written.json");
    let old = Ledger::read(&ledger_path);
    let (zip, checksum) = (
        RelPath::new(&format!("{name}.zip"))?,
        RelPath::new(&format!("{name}.zip.sha256"))?,
    );
    fs::create_dir_all(staging).cannot("create", staging)?;

    let mut survey = Survey::new(out, &old);
    let (contents, changed) = rayon::join(
        || Hash::of_value(&(env!("CARGO_PKG_VERSION"), name, files.hash())),
        || survey.compare(files),
    );
    let changed = changed?;
    let pack = || match old.zip.filter(|(packed, zip_hash)| {
        *packed == contents && disk::hash_file(&zip.under(out)).ok() == Some(*zip_hash)
    }) {
        Some((_, zip_hash)) => Ok(zip_hash),
        None => stage_zip(&zip.under(staging), name, files),
    };
    let (zip_hash, staged) = rayon::join(pack, || stage(staging, &changed));
    let (zip_hash, ()) = (zip_hash?, staged?);
    let last: Tree = [(checksum.clone(), File::new(format!("{zip_hash}  {zip}\n")))]
        .into_iter()
        .collect();
    let last_changed = survey.compare(&last)?;
    stage(staging, &last_changed)?;
    let zip_changed = zip.under(staging).exists() && survey.compare_large(&zip, zip_hash)?;

    let hashes = files
        .iter()
        .chain(&last)
        .map(|(path, file)| (path.clone(), file.blob.hash()));
    let new = Ledger::of(
        hashes.chain([(zip.clone(), zip_hash)]),
        (contents, zip_hash),
    );
    let clearance = survey.finish(&new, force)?;
    // The zip comes last, so that a new one means that the folders are new too.
    let arriving = changed
        .iter()
        .map(|(path, _)| *path)
        .chain(zip_changed.then_some(&zip));
    let arriving: Vec<&RelPath> = arriving
        .chain(last_changed.iter().map(|(path, _)| *path))
        .collect();
    // With no earlier build, the new ledger is all there is to record.
    let both = (!old.is_empty()).then(|| old.merged_with(&new));
    both.as_ref().unwrap_or(&new).replace(&old, &ledger_path)?;
    let set_aside = set_aside(out, &clearance.foreign)?;
    remove_stale(out, &clearance.stale)?;
    move_in(staging, out, &arriving)?;
    both.map_or(Ok(()), |both| new.replace(&both, &ledger_path))?;
    let ignore = out.join(".gitignore");
    if ignore.symlink_metadata().is_err() {
        disk::replace_file(&ignore, b"*\n!.gitignore\n")?;
    }
    Ok(Published {
        zip: zip.under(out),
        written: arriving.len(),
        removed: clearance.stale.len(),
        set_aside,
    })
}

fn stage(staging: &Path, files: &[(&RelPath, &File)]) -> Result<()> {
    let same_top =
        |a: &(&RelPath, _), b: &(&RelPath, _)| a.0.folders().next() == b.0.folders().next();
    files
        .par_chunk_by(same_top)
        .try_for_each(|folder| disk::write_tree(staging, folder.iter().copied()))
}

fn stage_zip(path: &Path, name: &str, files: &Tree) -> Result<Hash> {
    let write = || {
        archive::pack(
            files,
            name,
            BufWriter::with_capacity(1 << 20, fs::File::create_new(path)?),
        )?;
        disk::hash_file(path)
    };
    write().cannot("write", path)
}

fn set_aside(out: &Path, foreign: &BTreeSet<RelPath>) -> Result<Option<PathBuf>> {
    let numbered = (1..).map(|number| out.join(OWN).join(format!("replaced-{number}")));
    let Some(folder) = numbered
        .take_while(|_| !foreign.is_empty())
        .find(|folder| !folder.exists())
    else {
        return Ok(None);
    };
    for path in foreign
        .iter()
        .filter(|path| !path.folders().any(|folder| foreign.contains(folder)))
    {
        let kept = path.under(&folder);
        let moved = fs::create_dir_all(kept.parent().unwrap_or(&folder))
            .and_then(|()| fs::rename(path.under(out), &kept));
        moved.cannot("move", path.under(out))?;
    }
    Ok(Some(folder))
}

fn remove_stale(out: &Path, stale: &[RelPath]) -> Result<()> {
    stale
        .iter()
        .try_for_each(|path| disk::remove(&path.under(out)))?;
    let folders: BTreeSet<&str> = stale.iter().flat_map(RelPath::folders).collect();
    // This fails, as it should, on a folder that still holds something.
    folders
        .iter()
        .rev()
        .for_each(|folder| drop(fs::remove_dir(out.join(folder))));
    Ok(())
}

/// Moves each file, or in one step the outermost of its folders that is not there yet.
fn move_in(staging: &Path, out: &Path, paths: &[&RelPath]) -> Result<()> {
    let mut is_new: BTreeMap<&str, bool> = BTreeMap::new();
    let bring = |entry: &str| {
        fs::rename(staging.join(entry), out.join(entry)).cannot("write", out.join(entry))
    };
    'paths: for path in paths {
        for folder in path.folders() {
            if !is_new.contains_key(folder) {
                let missing = !out.join(folder).exists();
                missing.then(|| bring(folder)).transpose()?;
                is_new.insert(folder, missing);
            }
            if is_new[folder] {
                continue 'paths;
            }
        }
        bring(path)?;
    }
    Ok(())
}

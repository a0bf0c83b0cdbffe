//! Which packages are a lesson's own and which come from elsewhere.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::{Table, Value};

use super::{LOCK, MANIFEST, read_toml};
use crate::tree::Tree;

#[derive(Deserialize)]
pub struct Locked {
    pub name: String,
    pub version: String,
    /// `None` for a package found by its path.
    pub source: Option<String>,
}

pub fn locked(lock: &[u8]) -> Vec<Locked> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Locked>,
    }
    toml::from_slice(lock).map_or(Vec::new(), |lock: Lock| lock.package)
}

/// The packages in a folder's lock file, as cargo left it.
pub fn locked_in(folder: &std::path::Path) -> Vec<Locked> {
    locked(&std::fs::read(folder.join(LOCK)).unwrap_or_default())
}

fn manifests(files: &Tree) -> impl Iterator<Item = Table> {
    files
        .iter()
        .filter(|(path, _)| path.name() == MANIFEST)
        .map(|(_, file)| read_toml(file.bytes()))
}

/// The names of all the packages in the tree.
pub fn local(files: &Tree) -> BTreeSet<String> {
    manifests(files)
        .filter_map(|manifest| Some(manifest.get("package")?.get("name")?.as_str()?.to_owned()))
        .collect()
}

/// The registry and git dependencies that the manifests name.
fn declared(files: &Tree) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for manifest in manifests(files) {
        let targets = manifest
            .get("target")
            .and_then(Value::as_table)
            .into_iter()
            .flat_map(Table::values);
        let owners = targets
            .chain(manifest.get("workspace"))
            .filter_map(Value::as_table)
            .chain([&manifest]);
        let tables = owners
            .flatten()
            .filter(|(key, _)| key.ends_with("dependencies"));
        for (name, spec) in tables.filter_map(|(_, table)| table.as_table()).flatten() {
            if spec.get("path").is_none() && spec.get("workspace").is_none() {
                names.insert(name.clone());
            }
        }
    }
    names
}

/// Whether a new release of some dependency could break the tree without a change to it.
pub fn is_unlocked(files: &Tree) -> bool {
    !files.contains(LOCK) && !declared(files).is_empty()
}

/// A name for each package that must be compiled before the tree's own.
pub fn needed(files: &Tree) -> BTreeSet<String> {
    let Some(lock) = files.get(LOCK) else {
        return declared(files);
    };
    let external = locked(lock.bytes())
        .into_iter()
        .filter(|package| package.source.is_some());
    external
        .map(|package| format!("{} {}", package.name, package.version))
        .collect()
}

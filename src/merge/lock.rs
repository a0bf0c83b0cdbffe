//! A Cargo.lock as a set of chosen versions. What is written here is only a seed: cargo prefers
//! the versions in it, drops those that nothing needs, and writes the real file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};

pub const NAME: &str = "Cargo.lock";

/// Cargo allows one version of a package for each source and range of compatible versions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub name: String,
    range: String,
    source: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Package {
    name: String,
    version: String,
    source: Option<String>,
    checksum: Option<String>,
    #[serde(default)]
    dependencies: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Written {
    version: Option<u32>,
    package: Vec<Package>,
    /// Where the first format kept its checksums.
    #[serde(skip_serializing)]
    metadata: HashMap<String, String>,
}

#[derive(Clone, Default)]
pub struct Lock {
    format: Option<u32>,
    packages: BTreeMap<Slot, (Package, BTreeSet<Slot>)>,
}

impl Package {
    fn slot(&self) -> Slot {
        let mut parts = self.version.split_inclusive('.');
        let zeros = parts.clone().take_while(|part| *part == "0.").count();
        // A git source ends in the commit that it is locked to.
        let source = self.source.as_ref().and_then(|url| url.split('#').next());
        Slot {
            name: self.name.clone(),
            range: parts.by_ref().take(zeros + 1).collect(),
            source: source.map(str::to_owned),
        }
    }

    /// As a `dependencies` list names it in full.
    fn id(&self) -> String {
        let source = self.slot().source.map(|url| format!(" ({url})"));
        format!(
            "{} {}{}",
            self.name,
            self.version,
            source.unwrap_or_default()
        )
    }
}

impl Lock {
    /// A file that is not a lock has no versions to keep.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut written: Written = toml::from_slice(bytes).unwrap_or_default();
        let mut slots = HashMap::new();
        for package in &written.package {
            let short = format!("{} {}", package.name, package.version);
            slots
                .extend([package.name.clone(), short, package.id()].map(|id| (id, package.slot())));
        }
        let entry = |mut package: Package| {
            let old_checksum = written
                .metadata
                .remove(&format!("checksum {}", package.id()));
            package.checksum = package
                .checksum
                .or(old_checksum.filter(|sum| sum != "<none>"));
            let needs = package.dependencies.drain(..);
            let needs = needs.filter_map(|id| slots.get(&id).cloned()).collect();
            (package.slot(), (package, needs))
        };
        Self {
            format: written.version,
            packages: written.package.into_iter().map(entry).collect(),
        }
    }

    /// The packages of both sides. A version of `theirs` gives way only to one that `ours` changed.
    pub fn merge(base: &Self, ours: Self, mut theirs: Self) -> Self {
        if theirs.format == base.format || theirs.packages.is_empty() {
            theirs.format = ours.format;
        }
        for (slot, (package, needs)) in ours.packages {
            let is_unmoved = theirs.choice(&slot) == base.choice(&slot);
            let entry = (theirs.packages.entry(slot)).or_insert((package.clone(), BTreeSet::new()));
            entry.1.extend(needs);
            if is_unmoved {
                entry.0 = package;
            }
        }
        theirs
    }

    /// The version in `slot`, with its source.
    pub fn choice(&self, slot: &Slot) -> Option<(&str, &str)> {
        let (package, _) = self.packages.get(slot)?;
        Some((&package.version, package.source.as_deref()?))
    }

    /// The slots of registry and git packages.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.packages.keys().filter(|slot| slot.source.is_some())
    }

    /// Takes from `other` the packages that this has no version of, and those that are `wanted`.
    pub fn adopt(&mut self, other: &Self, wanted: impl Fn(&Slot) -> bool) {
        for slot in other.slots() {
            if !self.packages.contains_key(slot) || wanted(slot) {
                self.packages
                    .insert(slot.clone(), other.packages[slot].clone());
            }
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let id = |slot| Some(self.packages.get(slot)?.0.id());
        let package = self.packages.values().map(|(package, needs)| Package {
            dependencies: needs.iter().filter_map(id).collect(),
            ..package.clone()
        });
        let written = Written {
            version: self.format,
            package: package.collect(),
            ..Written::default()
        };
        f.write_str(&toml::to_string(&written).map_err(|_| fmt::Error)?)
    }
}

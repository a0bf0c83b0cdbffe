//! Finds, in what cargo recorded of a build, anything that was read from outside the lesson.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::packages::Locked;
use super::target::{FINGERPRINTS, entries};

/// A build script may watch the machine's C headers and libraries: they are part of a toolchain.
const SYSTEM: [&str; 6] = ["/usr", "/lib", "/opt", "/nix", "/Library", "/Applications"];

/// A package that the lock finds on this machine although the lesson does not hold it.
pub fn outside_package<'a>(lock: &'a [Locked], local: &BTreeSet<String>) -> Option<&'a str> {
    let is_outside = |package: &&Locked| match &package.source {
        Some(source) => source.contains("+file:"),
        None => !local.contains(&package.name),
    };
    lock.iter()
        .find(is_outside)
        .map(|package| package.name.as_str())
}

/// A file outside `lesson` that went into a build. Crates from `sources` are other people's.
pub fn outside_file(lesson: &Path, sources: &[PathBuf]) -> Option<PathBuf> {
    let is_downloaded = |path: &Path| sources.iter().any(|source| stays_within(source, path));
    for profile in profiles(lesson) {
        // Rustc runs in the workspace's root, which is where cargo puts the target folder.
        let workspace = profile
            .ancestors()
            .find(|folder| folder.join(super::MANIFEST).exists());
        let base = workspace.unwrap_or(lesson);
        let scripts = entries(&profile.join("build"))
            .into_iter()
            .map(|(_, unit)| unit);
        let folders = scripts.chain([
            profile.join("deps"),
            profile.join("examples"),
            profile.clone(),
        ]);
        for folder in folders {
            // Rustc's own records list what it read; cargo's add what build scripts watch.
            let is_cargos = folder == profile || folder.ends_with("examples");
            for (name, record) in entries(&folder)
                .iter()
                .filter(|(name, _)| name.ends_with(".d"))
            {
                let is_cargos = is_cargos && !has_hash(name);
                let inputs: Vec<PathBuf> = inputs(record)
                    .iter()
                    .map(|input| base.join(input))
                    .collect();
                if !is_cargos && inputs.first().is_some_and(|root| is_downloaded(root)) {
                    continue;
                }
                let excused = |input: &Path| {
                    is_downloaded(input)
                        || (is_cargos
                            && (!input.exists()
                                || SYSTEM.iter().any(|system| input.starts_with(system))))
                };
                if let Some(input) = inputs
                    .into_iter()
                    .find(|input| !is_inside(lesson, input) && !excused(input))
                {
                    return Some(input);
                }
            }
        }
    }
    None
}

fn has_hash(name: &str) -> bool {
    let suffix = name
        .trim_end_matches(".d")
        .rsplit('-')
        .next()
        .unwrap_or_default();
    suffix.len() == 16 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Every folder such as `target/debug`, wherever a check put it.
fn profiles(lesson: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(lesson).into_iter();
    while let Some(entry) = walk.next() {
        let Some(folder) = entry.ok().filter(|entry| entry.file_type().is_dir()) else {
            continue;
        };
        if [FINGERPRINTS, ".cargo-lock"]
            .iter()
            .any(|name| folder.path().join(name).exists())
        {
            walk.skip_current_dir();
            found.push(folder.into_path());
        }
    }
    found
}

/// The right side of the first rule in a Makefile-style record. Every rule there has the same.
fn inputs(record: &Path) -> Vec<String> {
    let text = String::from_utf8_lossy(&fs::read(record).unwrap_or_default()).into_owned();
    let (_, rule) = text
        .lines()
        .next()
        .and_then(|line| line.split_once(": "))
        .unwrap_or_default();
    let rule = rule.replace("\\ ", "\0");
    rule.split(' ')
        .filter(|word| !word.is_empty())
        .map(|word| word.replace('\0', " "))
        .collect()
}

fn is_inside(lesson: &Path, path: &Path) -> bool {
    stays_within(lesson, path)
        && dunce::canonicalize(path).map_or(true, |real| real.starts_with(lesson))
}

/// Going out and back in does not count: it depends on what the folder is called.
fn stays_within(root: &Path, path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::ParentDir => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    path.strip_prefix(root)
        .is_ok_and(|rest| rest.components().try_fold(0, step).is_some())
}

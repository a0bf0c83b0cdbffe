//! Everything outside a lesson that its result depends on, and the keys made from it.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use rayon::prelude::*;

use super::environment::Environment;
use super::lane::Empty;
use crate::assemble::Unit;
use crate::cargo::config::LessonConfig;
use crate::cargo::{self, Invocation, toolchain};
use crate::diagnostic::{Error, Result};
use crate::tree::{Hash, Tree};
use crate::{disk, process};

/// Rustup may have to download a pinned toolchain first.
const PROBE_TIME: Duration = Duration::from_secs(900);

pub struct Identity {
    /// The versions to show.
    pub toolchain: Vec<String>,
    /// The key of its receipt; `None` if a toolchain would not give its version.
    pub receipt: Option<Hash>,
    /// Lessons that agree on this can share built dependencies.
    pub dependencies: Hash,
}

pub fn of_all(units: &[&Unit], environment: &Environment) -> Result<Vec<Identity>> {
    let trees: Vec<Hash> = units.par_iter().map(|unit| unit.files.hash()).collect();
    let mut versions: HashMap<_, Option<String>> = HashMap::new();
    let mut programs: HashMap<String, Option<Hash>> = HashMap::new();
    let has_cargo = find("cargo", environment).is_some();
    let mut identities = Vec::new();
    for (unit, tree) in units.iter().zip(trees) {
        let pins = toolchain::pins(&unit.files);
        let mut found = Vec::new();
        for words in toolchain::version_commands(&unit.files, &unit.checks) {
            let key = (pins.hash(), words);
            if !versions.contains_key(&key) {
                versions.insert(key.clone(), probe(&key.1, &pins, environment)?);
            }
            found.push(versions[&key].clone());
        }
        let mut identify = |name: String| {
            let hash = |name: &String| disk::hash_file(&find(name, environment)?).ok();
            *programs.entry(name).or_insert_with_key(hash)
        };
        let compiler = identify(
            environment
                .get("CC")
                .map_or("cc".into(), |cc| cc.to_string_lossy().into_owned()),
        );
        let tools: Vec<_> = programs_of(unit, has_cargo)?
            .into_iter()
            .map(identify)
            .collect();
        let shared = (env!("CARGO_PKG_VERSION"), environment.key, &found, compiler);
        // Masks apply when output is quoted, so a new one needs no new run.
        let checks: Vec<_> = unit
            .checks
            .iter()
            .map(|check| crate::check::Check {
                mask: Vec::new(),
                ..check.clone()
            })
            .collect();
        let receipt = Hash::of_value(&(
            shared,
            tree,
            checks,
            tools,
            environment.path.to_string_lossy(),
        ));
        let building = unit
            .checks
            .iter()
            .filter(|check| [cargo::BUILD, cargo::TEST].contains(&check.name.as_str()));
        let variables: Vec<_> = building.flat_map(|check| &check.env).collect();
        identities.push(Identity {
            receipt: found.iter().all(Option::is_some).then_some(receipt),
            dependencies: Hash::of_value(&(shared, LessonConfig::of(&unit.files).env(), variables)),
            toolchain: found
                .iter()
                .flatten()
                .filter_map(|version| Some(version.lines().next()?.to_owned()))
                .collect(),
        });
    }
    Ok(identities)
}

fn find(program: &str, environment: &Environment) -> Option<PathBuf> {
    which::which_in_global(program, Some(&environment.path))
        .ok()?
        .next()
}

/// The programs on the path that the checks start, other than Rust's own.
fn programs_of(unit: &Unit, has_cargo: bool) -> Result<Vec<String>> {
    let mut programs = Vec::new();
    for words in unit
        .checks
        .iter()
        .filter(|check| check.skip.is_none())
        .map(|check| check.words())
    {
        if let Some(invocation) = Invocation::parse(&words) {
            programs.push(format!("cargo-{}", invocation.subcommand()));
        }
        programs.extend(
            words
                .into_iter()
                .take(1)
                .filter(|program| !program.contains('/')),
        );
    }
    if programs.iter().any(|program| program == "cargo") && !has_cargo {
        return Err(Error::new(format!(
            "{} needs cargo, which is not on the PATH",
            unit.label
        ))
        .help("install Rust from https://rustup.rs, or use `lessonsmith build --no-verify`"));
    }
    programs.retain(|program| !toolchain::PROGRAMS.contains(&program.as_str()));
    Ok(programs)
}

/// What a version command prints in a folder with only these files.
fn probe(words: &[String], pins: &Tree, environment: &Environment) -> Result<Option<String>> {
    let folder = Empty::new(&environment.scratch)?;
    disk::write_tree(folder.path(), pins)?;
    match process::run(
        environment.command(words, folder.path(), pins),
        None,
        PROBE_TIME,
    ) {
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(Error::new("interrupted")),
        other => Ok(other
            .ok()
            .filter(process::Finished::succeeded)
            .map(|finished| finished.stdout)),
    }
}

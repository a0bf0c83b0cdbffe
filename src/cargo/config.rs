//! Cargo's configuration: the author's, which may not help a lesson build, and a lesson's own.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

use super::read_toml;
use crate::diagnostic::{Cannot, Result};
use crate::tree::{Hash, Tree};
use crate::{disk, platform};

/// In the order that cargo prefers them.
const NAMES: [&str; 2] = ["config", "config.toml"];
/// These say where crates come from, or have no bearing on a build.
const HARMLESS: [&str; 11] = [
    "registries",
    "registry",
    "source",
    "net",
    "http",
    "credential-alias",
    "cache",
    "cargo-new",
    "install",
    "doc",
    "future-incompat-report",
];
/// What a second home shares with the first, so that nothing is downloaded twice.
const SHARED: [&str; 8] = [
    "registry",
    "git",
    "bin",
    "credentials",
    "credentials.toml",
    ".global-cache",
    ".package-cache",
    ".package-cache-mutate",
];

fn read_folder(folder: &Path) -> Table {
    NAMES
        .iter()
        .find_map(|name| fs::read(folder.join(name)).ok())
        .map(|bytes| read_toml(&bytes))
        .unwrap_or_default()
}

/// Only the registry, network and linker settings of `config`.
fn permitted(config: &Table) -> Table {
    let mut kept = config.clone();
    kept.retain(|section, value| match (section, value) {
        ("build", Value::Table(build)) => {
            build.retain(|key, _| ["jobs", "rustc-wrapper"].contains(&key));
            true
        }
        ("target", Value::Table(targets)) => {
            for target in targets
                .iter_mut()
                .filter_map(|(_, target)| target.as_table_mut())
            {
                target.retain(|key, value| {
                    key == "linker" || (key == "rustflags" && only_picks_linker(value))
                });
            }
            true
        }
        _ => HARMLESS.contains(&section),
    });
    kept
}

fn only_picks_linker(flags: &Value) -> bool {
    let words: Vec<&str> = match flags {
        Value::Array(words) => words
            .iter()
            .map(|word| word.as_str().unwrap_or("?"))
            .collect(),
        other => other.as_str().unwrap_or("?").split_whitespace().collect(),
    };
    let choices = ["linker=", "link-arg=-fuse-ld=", "link-arg=--ld-path="];
    let picks =
        |word: &str| word.is_empty() || choices.iter().any(|choice| word.starts_with(choice));
    words
        .iter()
        .all(|word| picks(word.trim_start_matches("-C").trim_start()))
}

/// Whether cargo, run anywhere below `folder`, would get more from it than the permitted settings.
pub fn reaches_down(folder: &Path) -> bool {
    let config = read_folder(&folder.join(".cargo"));
    let found_upward = [
        super::MANIFEST,
        "rustfmt.toml",
        ".rustfmt.toml",
        "clippy.toml",
        ".clippy.toml",
    ];
    permitted(&config) != config
        || found_upward
            .iter()
            .chain(&super::toolchain::FILES)
            .any(|name| folder.join(name).exists())
}

/// The cargo home that checks use.
pub struct Home {
    pub path: PathBuf,
    /// The folders that other people's crates are compiled from.
    pub sources: Vec<PathBuf>,
    pub wrapper: Option<String>,
    /// The part of its configuration that can change a build.
    pub key: Hash,
}

impl Home {
    /// The author's own, or, if its configuration has more than is permitted, a copy below `private`.
    pub fn prepare(private: &Path) -> Result<Self> {
        let default = || Some(env::home_dir()?.join(".cargo"));
        let real = env::var_os("CARGO_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from)
            .or_else(default);
        let real = std::path::absolute(real.unwrap_or(private.join("empty")))
            .cannot("find", "cargo's home")?;
        let full = read_folder(&real);
        let mut config = permitted(&full);
        let is_harmless = config == full;
        let vendored = anchor_paths(&mut config, real.parent().unwrap_or(&real));
        let mut path = real.clone();
        if !is_harmless {
            let text = config.to_string();
            path = private.join(Hash::of_value(&(real.to_string_lossy(), &text)).short());
            // The configuration may hold a registry token.
            fs::create_dir_all(private).cannot("create", private)?;
            platform::private_folder(&path, private).cannot("create", &path)?;
            if !path.join(NAMES[1]).exists() {
                disk::replace_file(&path.join(NAMES[1]), text.as_bytes())?;
            }
            for name in SHARED.iter().filter(|name| real.join(name).exists()) {
                let _ = platform::link(&real.join(name), &path.join(name));
            }
        }
        let downloads = [&real, &path]
            .into_iter()
            .flat_map(|home| [home.join("registry"), home.join("git")]);
        let mut sources: Vec<PathBuf> = downloads.chain(vendored).collect();
        sources.extend(sources.clone().iter().flat_map(dunce::canonicalize));
        let key = Hash::of_value(&["source", "target", "build"].map(|section| config.get(section)));
        let wrapper = config
            .get("build")
            .and_then(|build| Some(build.get("rustc-wrapper")?.as_str()?.to_owned()));
        Ok(Self {
            path,
            sources,
            wrapper,
            key,
        })
    }
}

/// Makes relative paths absolute, so they hold in a copy. Returns the folders of vendored crates.
fn anchor_paths(table: &mut Table, base: &Path) -> Vec<PathBuf> {
    let mut vendored = Vec::new();
    for (key, value) in table.iter_mut() {
        match (key.as_str(), value) {
            (_, Value::Table(inner)) => vendored.extend(anchor_paths(inner, base)),
            ("linker" | "rustc-wrapper", Value::String(program)) if !program.contains('/') => {}
            (
                key @ ("directory" | "local-registry" | "cainfo" | "linker" | "rustc-wrapper"),
                Value::String(path),
            ) => {
                let absolute = base.join(&*path);
                *path = absolute.to_string_lossy().into_owned();
                vendored.extend((key == "directory").then_some(absolute));
            }
            _ => {}
        }
    }
    vendored
}

/// A lesson's own `.cargo/config.toml`.
pub struct LessonConfig(Table);

impl LessonConfig {
    pub fn of(files: &Tree) -> Self {
        let file = NAMES
            .iter()
            .find_map(|name| files.get(&format!(".cargo/{name}")));
        Self(file.map(|file| read_toml(file.bytes())).unwrap_or_default())
    }

    /// Dependencies' build scripts see these variables, and cargo need not notice a change.
    pub fn env(&self) -> Option<&Value> {
        self.0.get("env")
    }

    /// Whether it builds outside the lesson's folder, where another lesson's output may lie.
    pub fn builds_elsewhere(&self) -> bool {
        let setting = |key: &str| self.0.get("build")?.get(key)?.as_str();
        ["target-dir", "build-dir"]
            .into_iter()
            .filter_map(setting)
            .any(|path| {
                let path = path.replace("{workspace-root}", ".");
                let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
                path.contains("{cargo-cache-home}") || !Path::new(&path).components().all(stays)
            })
    }
}

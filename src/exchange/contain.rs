//! Finds, and rewrites, the paths by which a step reaches outside its folder.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::bytes::{NoExpand, Regex};

use super::State;
use crate::diagnostic::{Cannot, Result};
use crate::limits;
use crate::patch::lines;
use crate::tree::{Blob, File, RelPath, Tree};

#[derive(Clone)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}

impl FromStr for Replacement {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<Self, Self::Err> {
        let parts = given.split_once('=').filter(|(old, _)| !old.is_empty());
        let (old, new) = parts.ok_or("write it as OLD=NEW, such as ../../resources=resources")?;
        Ok(Self {
            old: old.to_owned(),
            new: new.to_owned(),
        })
    }
}

impl Replacement {
    /// Changes every text file, and returns the number of states that changed.
    pub(super) fn apply(&self, states: &mut [State]) -> Result<usize> {
        let pattern = Regex::new(&regex::escape(&self.old)).cannot("search for", &self.old)?;
        let (mut done, mut count) = (HashMap::new(), 0);
        for state in states {
            let mut changed = Tree::default();
            for (path, file) in &state.files {
                let new = done.entry(file.blob.hash()).or_insert_with(|| {
                    let is_wanted = pattern.is_match(file.bytes()) && !file.blob.is_binary();
                    is_wanted.then(|| {
                        Blob::new(pattern.replace_all(file.bytes(), NoExpand(self.new.as_bytes())))
                    })
                });
                if let Some(blob) = new.clone() {
                    limits::FILE.check(
                        blob.bytes().len() as u64,
                        format_args!("the size of {path}"),
                    )?;
                    changed.insert(path.clone(), File { blob, ..*file });
                }
            }
            count += usize::from(!changed.is_empty());
            state.files.extend(changed);
        }
        Ok(count)
    }
}

/// A folder or file outside the lessons, and who wants it.
pub struct Reference {
    /// Such as `../../resources`.
    pub target: String,
    pub lessons: Vec<usize>,
    /// The file and line, in the first of those lessons.
    pub example: (RelPath, usize),
}

/// `lessons` are numbers with all the files that each lesson has.
pub(super) fn references(lessons: impl Iterator<Item = (usize, Tree)>) -> Vec<Reference> {
    let (mut found, mut scanned) = (BTreeMap::new(), HashMap::new());
    for (number, files) in lessons {
        // A link in prose keeps no lesson from building.
        for (path, file) in files.iter().filter(|(path, _)| path.extension() != "md") {
            let climbs = scanned
                .entry(file.blob.hash())
                .or_insert_with(|| climbs(&file.blob));
            for (target, line) in climbs
                .iter()
                .filter(|(target, _)| !is_inside(&files, path, target))
            {
                let reference = found.entry(target.clone()).or_insert_with(|| Reference {
                    target: target.clone(),
                    lessons: Vec::new(),
                    example: (path.clone(), *line),
                });
                reference
                    .lessons
                    .extend((reference.lessons.last() != Some(&number)).then_some(number));
            }
        }
    }
    found.into_values().collect()
}

/// Each `../NAME` in a text file, with its line.
fn climbs(blob: &Blob) -> Vec<(String, usize)> {
    static CLIMB: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:^|[^.\w/])(?:\./|/)?((?:\.\./)+[\w.\x80-\xff-]*[\w\x80-\xff])")
            .expect("a valid pattern")
    });
    if blob.is_binary() || memchr::memmem::find(blob.bytes(), b"../").is_none() {
        return Vec::new();
    }
    let lines = lines::split(blob.bytes()).zip(1..);
    // Rust's doc comments link to pages that rustdoc makes.
    let lines = lines.filter(|(line, _)| !line.trim_ascii_start().starts_with(b"//"));
    let in_line = |(line, number)| {
        CLIMB
            .captures_iter(line)
            .map(move |found| (String::from_utf8_lossy(&found[1]).into_owned(), number))
    };
    lines.flat_map(in_line).collect()
}

/// Whether `target`, read from the file's own folder, is in the lesson. If it is not, the program
/// may mean it from the folder that it runs in, and then it is outside too.
fn is_inside(files: &Tree, path: &RelPath, target: &str) -> bool {
    let name = target.trim_start_matches("../");
    let mut bases = path
        .folders()
        .rev()
        .map(|folder| format!("{folder}/"))
        .chain([String::new()]);
    bases
        .nth((target.len() - name.len()) / 3)
        .is_some_and(|base| {
            // A script may import a module without its extension.
            let full = base + name;
            files.paths().any(|path| {
                path.strip_prefix(&full)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
            })
        })
}

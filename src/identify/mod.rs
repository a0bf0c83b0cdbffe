//! Which lesson of a built series a learner's folder is, and how it differs from that lesson.
//!
//! Each file votes for the lessons that hold its nearest version. Counting lines instead would let
//! one large file from another lesson outweigh all the rest.

mod content;
mod folder;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use rayon::prelude::*;

use crate::diagnostic::{Error, Result};
use crate::series::{Entry, Series};
use crate::tree::{Blob, File, Hash, RelPath, Tree};
use content::{Likeness, Lines};

/// A folder of the series: a lesson, or the starter of its exercise.
pub struct Candidate<'a> {
    pub lesson: &'a Entry,
    pub folder: &'a RelPath,
    pub is_exercise: bool,
    generated: &'a [RelPath],
    files: Tree,
}

/// Candidates are named by their index.
pub struct Finding<'a> {
    pub candidates: Vec<Candidate<'a>>,
    pub closest: usize,
    /// Others that fit just as well.
    pub ties: Vec<usize>,
    /// How many files are as the closest has them.
    pub same: usize,
    pub differences: BTreeMap<RelPath, Difference>,
    /// Files, and folders with a final `/`, that no lesson has.
    pub own: Vec<String>,
}

pub enum Difference {
    /// Both texts have LF line endings. `from` is the closest unless others' version is far nearer.
    Edited {
        from: Vec<usize>,
        old: Blob,
        new: Blob,
    },
    /// It is exactly as these other candidates have it.
    Foreign(Vec<usize>),
    Missing,
}

/// One of the learner's files, and how like each version of its path it is.
struct Compared {
    content: Blob,
    lines: usize,
    versions: HashMap<Hash, Likeness>,
    /// The distance to the nearest of them.
    nearest: usize,
}

/// `files` is the content of the archive that `series` describes.
pub fn identify<'a>(dir: &Path, series: &'a Series, files: &Tree) -> Result<Finding<'a>> {
    let candidates = candidates(series, files);
    let mut versions: BTreeMap<&RelPath, HashMap<Hash, &Blob>> = BTreeMap::new();
    for (path, file) in candidates.iter().flat_map(|candidate| &candidate.files) {
        (versions.entry(path).or_default()).insert(file.blob.hash(), &file.blob);
    }
    let (found, own) = folder::read(dir, versions.keys().copied())?;
    let compare = |(path, file): (&RelPath, &File)| {
        let compared = Compared::new(&file.blob, versions.get(path)?);
        Some((path.clone(), compared))
    };
    let found: BTreeMap<RelPath, Compared> = found.iter().filter_map(compare).collect();

    let code: BTreeSet<&RelPath> = candidates.iter().flat_map(Candidate::code).collect();
    let mut likenesses = found.values().flat_map(|file| file.versions.values());
    if !likenesses.any(Likeness::is_alike) {
        let message = format!(
            "{} is like no lesson of \"{}\"",
            dir.display(),
            series.title.escape_debug()
        );
        return Err(Error::new(message)
            .help("name the folder that holds one lesson's code, and the zip of the same course"));
    }
    let costs: Vec<_> = (candidates
        .iter()
        .map(|candidate| candidate.cost(&found, &code)))
    .collect();
    let least = costs.iter().min();
    let mut best = (0..costs.len()).filter(|at| Some(&costs[*at]) == least);
    let closest = best.next().expect("some lesson has a file that is alike");

    let chosen = &candidates[closest];
    let paths: BTreeSet<&RelPath> = found.keys().chain(chosen.code()).collect();
    let differences = paths.into_iter().filter_map(|path| {
        let difference = match found.get(path) {
            Some(file) => file.difference(path, &candidates, closest)?,
            None => Difference::Missing,
        };
        Some((path.clone(), difference))
    });
    let differences: BTreeMap<_, _> = differences.collect();
    Ok(Finding {
        same: (found.keys().filter(|path| !differences.contains_key(*path))).count(),
        ties: best.collect(),
        candidates,
        closest,
        differences,
        own,
    })
}

/// Lessons first, so that one wins a tie with an exercise.
fn candidates<'a>(series: &'a Series, files: &Tree) -> Vec<Candidate<'a>> {
    let lessons = series.lessons.iter();
    let finished = lessons
        .clone()
        .map(|lesson| (lesson, &lesson.delivered, false));
    let starters = lessons.filter_map(|lesson| Some((lesson, lesson.exercise.as_ref()?, true)));
    let candidates = finished
        .chain(starters)
        .map(|(lesson, listed, is_exercise)| Candidate {
            lesson,
            folder: &listed.folder,
            is_exercise,
            generated: &listed.generated,
            files: files.subtree(&listed.folder),
        });
    candidates.collect()
}

impl Candidate<'_> {
    /// Its paths, but for pages and checksums.
    fn code(&self) -> impl Iterator<Item = &RelPath> {
        self.files
            .paths()
            .filter(|path| !self.generated.contains(path))
    }

    /// Votes against it, then differing pages, then differing lines. Pages only break ties, since
    /// someone who types along keeps those of the lesson that they started from.
    fn cost(
        &self,
        found: &BTreeMap<RelPath, Compared>,
        code: &BTreeSet<&RelPath>,
    ) -> (usize, usize, usize) {
        let mut votes = self
            .code()
            .filter(|path| !found.contains_key(*path))
            .count();
        let (mut lines, mut pages) = (0, 0);
        for (path, file) in found {
            let distance = file.distance(path, self);
            if !code.contains(path) {
                pages += usize::from(distance != Some(0));
            } else {
                votes += usize::from(distance != Some(file.nearest));
                lines += distance.unwrap_or(file.lines);
            }
        }
        (votes, pages, lines)
    }
}

impl Compared {
    fn new(file: &Blob, versions: &HashMap<Hash, &Blob>) -> Self {
        let content = content::plain(file);
        let lines = Lines::of(&content);
        let compare =
            |(hash, version): (&Hash, &&Blob)| (*hash, lines.compare(&content::plain(version)));
        let versions: HashMap<Hash, Likeness> = versions.par_iter().map(compare).collect();
        Self {
            nearest: (versions.values().map(|likeness| likeness.distance).min()).unwrap_or(0),
            lines: lines.count,
            versions,
            content,
        }
    }

    /// `None` if the candidate has no such file.
    fn distance(&self, path: &RelPath, candidate: &Candidate) -> Option<usize> {
        Some(self.versions[&candidate.files.get(path)?.blob.hash()].distance)
    }

    fn difference(
        &self,
        path: &RelPath,
        candidates: &[Candidate],
        closest: usize,
    ) -> Option<Difference> {
        let is_nearest = |at: &usize| self.distance(path, &candidates[*at]) == Some(self.nearest);
        let from = match self.distance(path, &candidates[closest]) {
            Some(0) => return None,
            Some(distance) if distance <= self.nearest * 2 => vec![closest],
            _ => (0..candidates.len()).filter(is_nearest).collect(),
        };
        Some(match self.nearest {
            0 => Difference::Foreign(from),
            _ => Difference::Edited {
                old: content::plain(&candidates[from[0]].files.get(path)?.blob),
                new: self.content.clone(),
                from,
            },
        })
    }
}

//! The edit in progress, as it is stored between commands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::capture::Route;
use super::plan::Plan;
use crate::assemble::{Assembler, Origin};
use crate::cargo::resolve;
use crate::course::{Course, Lesson};
use crate::diagnostic::Result;
use crate::merge::Conflict;
use crate::transaction::pack::{self, Packed};
use crate::transaction::{self, Transaction};
use crate::tree::{RelPath, Tree};

#[derive(Default, Serialize, Deserialize)]
pub struct Session {
    pub plan: Plan,
    /// Such as "the edit to lesson 3 (search)".
    pub subject: String,
    /// By slug.
    pub amendments: BTreeMap<String, Amendment>,
    /// The included files that were edited, by their paths in the course.
    #[serde(skip)]
    pub includes: Amendment,
    pub open: Open,
}

/// What the author made of some files.
#[derive(Default, Serialize, Deserialize)]
pub struct Amendment {
    #[serde(skip)]
    pub base: Tree,
    #[serde(skip)]
    pub made: Tree,
}

/// The lesson in `work/`.
#[derive(Default, Serialize, Deserialize)]
pub struct Open {
    pub slug: String,
    pub label: String,
    pub conflicts: Vec<Conflict>,
    /// Where each of `extras` comes from.
    pub routes: BTreeMap<RelPath, Route>,
    /// Whether the course keeps lock files, so that a new crate's is wanted.
    pub takes_locks: bool,
    /// The source that the lesson gets without the author's hand.
    #[serde(skip)]
    pub base: Tree,
    /// The source that was put in `work/`.
    #[serde(skip)]
    pub source: Tree,
    /// The included and rendered files beside it.
    #[serde(skip)]
    pub extras: Tree,
}

impl Packed for Session {
    fn trees(&mut self) -> Vec<&mut Tree> {
        let Open {
            base,
            source,
            extras,
            ..
        } = &mut self.open;
        let amendments = self.amendments.values_mut().chain([&mut self.includes]);
        let amended = amendments.flat_map(|amendment| [&mut amendment.base, &mut amendment.made]);
        amended.chain([base, source, extras]).collect()
    }
}

impl Session {
    pub fn path() -> RelPath {
        transaction::state("edit")
    }

    pub fn load(transaction: &Transaction) -> Result<Option<Self>> {
        let path = Self::path();
        let read = transaction
            .read(&path)?
            .map(|file| pack::read(&path, file.bytes()));
        (read.transpose())
            .map_err(|error| error.help("`lessonsmith abort` gives it up, and keeps a copy"))
    }

    /// A lesson with nothing changed in it yet.
    pub fn at_rest(open: Open) -> Self {
        Self {
            subject: format!("the edit to {}", open.label),
            open,
            ..Self::default()
        }
    }

    /// Whether something waits to be saved, whatever is in `work/`.
    pub fn is_pending(&self) -> bool {
        self.plan != Plan::Edit || !self.amendments.is_empty() || !self.open.conflicts.is_empty()
    }
}

impl Open {
    /// `lesson` of `frame` with the code `source`. A lesson that would not build can be opened,
    /// since that is how it gets fixed.
    pub fn new(old: &Course, frame: &Course, lesson: &Lesson, source: &Tree) -> Result<Self> {
        let (assembler, none) = (Assembler::new(frame)?, Tree::default());
        let mut extras = assembler.files(lesson, &none)?;
        extras.retain(|path, _| !source.contains(path) && source.obstacle(path).is_none());
        let route = |path: &RelPath| {
            let route = match assembler.origin(lesson, &none, path) {
                Origin::Template(template) => Route::Template(template),
                _ => {
                    let mut includes = frame.includes.iter();
                    let include = includes.find(|include| {
                        include.lessons.contains(&lesson.number) && include.files.contains(path)
                    })?;
                    let from = include.from.clone();
                    let stored = match &include.to {
                        _ if frame.files.contains(&from) => from.clone(),
                        Some(to) => from.join(&path.strip(to)?),
                        None => from.join(path),
                    };
                    Route::Include { from, stored }
                }
            };
            Some((path.clone(), route))
        };
        Ok(Self {
            slug: lesson.slug.clone(),
            label: lesson.label(),
            conflicts: Vec::new(),
            routes: extras.paths().filter_map(route).collect(),
            takes_locks: (old.lessons.iter())
                .any(|lesson| resolve::locks(&lesson.source).next().is_some()),
            base: source.clone(),
            source: source.clone(),
            extras,
        })
    }

    /// All that was put in `work/`.
    pub fn files(&self) -> Tree {
        let mut files = self.source.clone();
        files.extend(self.extras.clone());
        files
    }
}

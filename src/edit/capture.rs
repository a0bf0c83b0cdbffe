//! Sorts what the author did in `work/` into the lesson's source and the includes.

use serde::{Deserialize, Serialize};

use super::session::{Amendment, Open, Session};
use super::work::Scan;
use crate::assemble::Assembler;
use crate::course::Course;
use crate::course::layout::WORK;
use crate::diagnostic::{Error, Result, Span};
use crate::tree::{RelPath, Tree};
use crate::{merge, patch};

/// Where a file in `work/` is kept, when that is not the lesson's source.
#[derive(Clone, Serialize, Deserialize)]
pub enum Route {
    /// With the include's `from`, and the file's own path in the course.
    Include {
        from: RelPath,
        stored: RelPath,
    },
    Template(RelPath),
}

pub enum Verb {
    New,
    Changed,
    Deleted,
    Renamed(RelPath),
}

pub struct Edited {
    pub path: RelPath,
    pub verb: Verb,
    pub route: Option<Route>,
}

impl Open {
    fn route(&self, path: &RelPath) -> Option<Route> {
        if self.source.contains(path) || self.extras.contains(path) {
            return self.routes.get(path).cloned();
        }
        // A new file joins an include when the nearest folder that it shares holds nothing else.
        let mut folders = path.folders().rev();
        let folder = folders.find(|f| self.source.has_folder(f) || self.extras.has_folder(f))?;
        let (sibling, _) = self.extras.below(folder).next()?;
        let Route::Include { from, stored } = self.routes.get(sibling)? else {
            return None;
        };
        let home = RelPath::new(stored.strip_suffix(&sibling[folder.len()..])?).ok()?;
        let stored = home.join(&path.strip(folder)?);
        (home.is_within(from) && !self.source.has_folder(folder)).then(|| Route::Include {
            from: from.clone(),
            stored,
        })
    }

    /// `files` as the source and the rest. A rendered file that is gone counts as unchanged.
    fn split(&self, files: &Tree) -> (Tree, Tree) {
        let (mut source, mut extras) = (Tree::default(), self.extras.clone());
        extras.retain(|path, _| matches!(self.routes.get(path), Some(Route::Template(_))));
        for (path, file) in files {
            let tree = if self.route(path).is_some() {
                &mut extras
            } else {
                &mut source
            };
            tree.insert(path.clone(), file.clone());
        }
        (source, extras)
    }

    /// Whether the folder was wiped, which is not a wish to delete every file.
    pub fn is_wiped(&self, scan: &Scan) -> bool {
        scan.files.is_empty() && self.source.len() + self.extras.len() > 1
    }

    pub fn edits(&self, scan: &Scan) -> Vec<Edited> {
        if self.is_wiped(scan) {
            return Vec::new();
        }
        let (source, extras) = self.split(&scan.files);
        let changes = [
            patch::changes(&self.source, &source),
            patch::changes(&self.extras, &extras),
        ];
        let edited = |change: patch::Change| Edited {
            path: change.path().clone(),
            verb: match (change.old, change.new, change.renamed_from()) {
                (None, ..) => Verb::New,
                (_, None, _) => Verb::Deleted,
                (.., Some(old)) => Verb::Renamed(old.clone()),
                _ => Verb::Changed,
            },
            route: self.route(change.path()),
        };
        changes.into_iter().flatten().map(edited).collect()
    }

    /// An error for the first conflict marker or spare file that is still there.
    pub fn leftover(&self, files: &Tree) -> Option<Error> {
        let mut new = files
            .iter()
            .filter(|(path, _)| !self.conflicts.is_empty() && !self.source.contains(path));
        let (path, marker) = (self
            .conflicts
            .iter()
            .find_map(|conflict| conflict.leftover(files)))
        .or_else(|| {
            new.find_map(|(path, file)| Some((path, Some(merge::marker_in(file.bytes())?))))
        })?;
        let name = format!("{WORK}/{path}");
        let error = match marker {
            Some(marker) => Error::new(format!("{name} still has a conflict marker"))
                .at(Span::new(name, files.get(path)?.bytes(), marker))
                .help("keep the lines that this lesson should have, and delete the markers"),
            None => Error::new(format!("{name} still waits for your choice"))
                .help("move it to where it belongs, or delete it"),
        };
        Some(error.within(&self.label))
    }
}

impl Session {
    /// Records what is in `work/` as the author's version of the open lesson.
    pub fn capture(&mut self, scan: &Scan, course: &Course) -> Result<()> {
        let open = &self.open;
        if let Some(link) = scan.links.first() {
            return Err(Error::new(format!(
                "{WORK}/{link} is a symbolic link, which a lesson cannot hold"
            ))
            .help("put a copy in its place, or list it in a .gitignore"));
        }
        let (made, extras) = open.split(&scan.files);
        let changed = extras.paths().chain(open.extras.paths());
        for path in changed.filter(|path| extras.get(path) != open.extras.get(path)) {
            match open.route(path) {
                Some(Route::Include { stored, .. }) => {
                    let Amendment { base, made } = &mut self.includes;
                    if made.remove(&stored).is_none() && !base.contains(&stored) {
                        base.extend(
                            open.extras
                                .get(path)
                                .map(|file| (stored.clone(), file.clone())),
                        );
                    }
                    made.extend(extras.get(path).map(|file| (stored, file.clone())));
                }
                Some(Route::Template(template)) if !renders(course, open, path, &extras) => {
                    return Err(Error::new(format!(
                        "{WORK}/{path} was edited, but it is rendered from {template}"
                    ))
                    .help(format!(
                        "make the change in {template}, then delete {WORK}/{path} and save again"
                    )));
                }
                _ => {}
            }
        }
        let base = open.base.clone();
        self.amendments
            .insert(open.slug.clone(), Amendment { base, made });
        Ok(())
    }
}

/// Whether the template has been changed to give the file as it is in `work/`.
fn renders(course: &Course, open: &Open, path: &RelPath, work: &Tree) -> bool {
    let rendered = || Assembler::new(course)?.files(course.lesson(&open.slug)?, &Tree::default());
    rendered().is_ok_and(|files| files.get(path) == work.get(path))
}

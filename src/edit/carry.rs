//! Works out every lesson's new code, in memory: `new[k] = merge(old[k-1], new[k-1], old[k])`.

use std::collections::HashMap;

use super::locks;
use super::session::{Amendment, Open, Session};
use crate::assemble::Assembler;
use crate::cargo::{self, resolve};
use crate::course::{Course, Lesson};
use crate::diagnostic::{Error, Result};
use crate::merge::{self, Conflict, Kind, Labels, Precedents, Sides};
use crate::process;
use crate::tree::{RelPath, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Locks {
    /// Cargo writes each lock that may no longer fit.
    Resolve,
    /// Cargo is not run. Where both sides changed a lock, the later lesson keeps its own.
    Keep,
}

pub struct Carry<'a> {
    pub old: &'a Course,
    /// The new course, but for its code.
    pub frame: &'a Course,
    pub locks: Locks,
}

#[derive(Default)]
pub struct Carried {
    /// The code of each lesson of the frame, up to the one that needs the author.
    pub states: Vec<Tree>,
    pub stop: Option<Open>,
    pub changed: Vec<usize>,
    pub repeated: Vec<(usize, RelPath)>,
}

impl Carry<'_> {
    pub fn run(&self, session: &mut Session) -> Result<Carried> {
        let (assembler, none) = (Assembler::new(self.frame)?, Tree::default());
        let olds: HashMap<_, _> = self
            .old
            .lessons
            .iter()
            .map(|old| (&old.slug, old))
            .collect();
        let includes = [&session.includes.base, &session.includes.made];
        let has_new_needs = !resolve::need_the_same(includes[0], includes[1]);
        let (mut carried, mut precedents) = (Carried::default(), Precedents::default());
        for lesson in &self.frame.lessons {
            let old = olds.get(&lesson.slug).copied();
            let before = old.and_then(|old| session.plan.before(self.old, old));
            let sides = Sides {
                base: before.map_or(&none, |before| &before.source),
                ours: carried.states.last().unwrap_or(&none),
                theirs: old.map_or(&none, |old| &old.source),
            };
            let labels = self.labels(lesson, before, &session.subject);
            let merged = merge::trees(sides, &labels, &mut precedents);
            let (mut tree, mut conflicts) = (merged.tree.clone(), merged.conflicts.clone());
            let amendment = session.amendments.get_mut(&lesson.slug);
            if let Some(amendment) = &amendment {
                tree = amend(lesson, amendment, &merged.tree, &mut conflicts);
                precedents.learn(&merged, &tree);
            }
            if conflicts
                .iter()
                .all(|conflict| conflict.path.name() != cargo::MANIFEST)
            {
                let settling = locks::Settling {
                    assembler: &assembler,
                    old: self.old,
                    lesson,
                    sides,
                    has_new_needs,
                };
                for lock in resolve::locks(&tree.clone()) {
                    if let Err(error) = settling.settle(&mut tree, lock, self.locks) {
                        if process::interrupted() {
                            return Err(error);
                        }
                        conflicts.push(Conflict::new(
                            lock,
                            Kind::Unresolvable(error.message().to_owned()),
                        ));
                    }
                }
            }
            if !conflicts.is_empty() {
                carried.stop = Some(Open {
                    conflicts,
                    base: merged.tree,
                    ..Open::new(self.old, self.frame, lesson, &tree)?
                });
                break;
            }
            if let Some(amendment) = amendment {
                // The next run then finds the lock as cargo wrote it in this one.
                (amendment.base, amendment.made) = (merged.tree, tree.clone());
            }
            if tree != *sides.theirs {
                check_paths(&assembler, lesson, sides.theirs, &tree)?;
                carried.changed.push(lesson.number);
            }
            (carried.repeated).extend(
                merged
                    .repeated
                    .into_iter()
                    .map(|path| (lesson.number, path)),
            );
            carried.states.push(tree);
        }
        carried.repeated.dedup();
        Ok(carried)
    }

    fn labels(&self, lesson: &Lesson, before: Option<&Lesson>, subject: &str) -> Labels {
        let label = |lesson: Option<&Lesson>| lesson.map_or("lesson 0".to_owned(), Lesson::label);
        let previous = label(self.frame.previous(lesson));
        Labels {
            ours: if subject.ends_with(&previous) {
                format!("{previous}, as you left it")
            } else {
                format!("{previous}, after {subject}")
            },
            base: format!("{}, as it was", label(before)),
            theirs: lesson.label(),
        }
    }
}

/// The author's version of a lesson. If the lesson is no longer as they were shown it, because
/// the course was changed by other means, both changes are kept.
fn amend(
    lesson: &Lesson,
    amendment: &Amendment,
    now: &Tree,
    conflicts: &mut Vec<Conflict>,
) -> Tree {
    let sides = Sides {
        base: &amendment.base,
        ours: &amendment.made,
        theirs: now,
    };
    let label = |how| format!("{}, {how}", lesson.label());
    let labels = Labels {
        base: label("as it was opened"),
        ours: label("as you edited it"),
        theirs: label("as it has been changed in the course since"),
    };
    let amended = merge::trees(sides, &labels, &mut Precedents::default());
    conflicts.retain(|conflict| {
        conflict.leftover(&amended.tree).is_some()
            && amended
                .conflicts
                .iter()
                .all(|newer| newer.path != conflict.path)
    });
    conflicts.extend(amended.conflicts);
    amended.tree
}

/// Refuses a new path that would keep a lesson from being built.
fn check_paths(assembler: &Assembler, lesson: &Lesson, old: &Tree, new: &Tree) -> Result<()> {
    if new.paths().all(|path| old.contains(path)) {
        return Ok(());
    }
    match assembler.files(lesson, new) {
        Err(error) if assembler.files(lesson, old).is_ok() => {
            Err(Error::within(error, lesson.label()))
        }
        _ => Ok(()),
    }
}

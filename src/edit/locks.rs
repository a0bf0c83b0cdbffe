//! Which locks cargo must write, and which versions it should prefer in them.

use std::collections::{BTreeMap, BTreeSet};

use super::carry::Locks;
use crate::assemble::Assembler;
use crate::cargo::resolve::{self, Resolver};
use crate::cargo::{LOCK, MANIFEST};
use crate::course::{Course, Lesson};
use crate::diagnostic::{Error, Result};
use crate::merge::{Lock, Sides, Slot};
use crate::tree::{File, RelPath, Tree};

/// One lesson in the middle of a carry.
pub struct Settling<'a> {
    pub assembler: &'a Assembler<'a>,
    pub old: &'a Course,
    pub lesson: &'a Lesson,
    pub sides: Sides<&'a Tree>,
    /// Whether the manifest of an included crate was edited.
    pub has_new_needs: bool,
}

impl Settling<'_> {
    pub fn settle(&self, tree: &mut Tree, path: &RelPath, locks: Locks) -> Result<()> {
        let Sides { base, ours, theirs } = self.sides;
        let fits =
            |other: &Tree| other.get(path) == tree.get(path) && resolve::need_the_same(other, tree);
        if !self.has_new_needs && (fits(theirs) || fits(ours)) {
            return Ok(());
        }
        if locks == Locks::Keep {
            let are_both_changed = [ours, theirs]
                .iter()
                .all(|side| side.get(path) != base.get(path));
            let own = theirs.get(path).filter(|_| are_both_changed);
            tree.extend(own.map(|file| (path.clone(), file.clone())));
            return Ok(());
        }
        let resolver = resolver(self.assembler, self.lesson, tree, path)?;
        let valid = resolver.complete(tree.get(path).map_or(&[], File::bytes))?;
        // A package that is new here gets the version that the course already has for it.
        let had = [ours, theirs].map(|side| lock_in(side, path));
        let is_new = |slot: &Slot| had.iter().all(|lock| lock.choice(slot).is_none());
        let mut pool = Lock::default();
        if Lock::parse(valid.bytes()).slots().any(is_new) {
            let (earlier, later) = self.old.lessons.split_at(self.lesson.number - 1);
            let nearest_first = later.iter().chain(earlier.iter().rev());
            let mut files: Vec<_> = nearest_first
                .filter_map(|other| other.source.get(path))
                .collect();
            files.dedup();
            (files.iter()).for_each(|file| pool.adopt(&Lock::parse(file.bytes()), |_| false));
        }
        tree.insert(
            path.clone(),
            File::new(resolver.align(valid, &pool, is_new).bytes()),
        );
        Ok(())
    }
}

fn lock_in(tree: &Tree, path: &RelPath) -> Lock {
    Lock::parse(tree.get(path).map_or(&[], File::bytes))
}

/// Includes and rendered files come too: they may hold a path dependency, or cargo's settings.
fn resolver(
    assembler: &Assembler,
    lesson: &Lesson,
    source: &Tree,
    lock: &RelPath,
) -> Result<Resolver> {
    let mut files = assembler.files(lesson, &Tree::default())?;
    files.extend(source.clone());
    Resolver::new(&files, lock)
}

pub struct Update {
    /// Only this package, where there is one.
    pub package: Option<String>,
    pub precise: Option<String>,
    /// Whether lessons with no lock get one.
    pub lock: bool,
}

#[derive(Default)]
pub struct Updated {
    /// For each package that moved: the versions that it had, and those that it has.
    pub moves: BTreeMap<String, (BTreeSet<String>, BTreeSet<String>)>,
    /// The lessons that got their first lock.
    pub locked: Vec<usize>,
    pub has_locks: bool,
}

impl Update {
    /// Every lesson's new code. The last lesson chooses first, as it has the most to satisfy.
    pub(super) fn run(
        &self,
        course: &Course,
        progress: &dyn Fn(&Lesson),
    ) -> Result<(Vec<Tree>, Updated)> {
        let assembler = Assembler::new(course)?;
        let (mut states, mut updated, mut pool) =
            (Vec::<Tree>::new(), Updated::default(), Lock::default());
        for lesson in course.lessons.iter().rev() {
            let (old, mut tree) = (&lesson.source, lesson.source.clone());
            let mut paths: Vec<RelPath> = resolve::locks(old).cloned().collect();
            if self.lock && old.contains(MANIFEST) && !old.contains(LOCK) {
                paths.push(RelPath::known(LOCK));
                updated.locked.insert(0, lesson.number);
            }
            for path in paths {
                let next = course.lessons.get(lesson.number).map(|next| &next.source);
                let is_alike = next.is_some_and(|next| {
                    next.get(&path) == old.get(&path) && resolve::need_the_same(next, old)
                });
                let file = match states.last().and_then(|next| next.get(&path)) {
                    Some(file) if is_alike => file.clone(),
                    _ => (self.one(&assembler, lesson, &path, &pool, progress))
                        .map_err(|error| error.within(lesson.label()))?,
                };
                let new = Lock::parse(file.bytes());
                updated.note(&lock_in(old, &path), &new);
                pool.adopt(&new, |_| false);
                tree.insert(path, file);
            }
            states.push(tree);
        }
        let names = || pool.slots().map(|slot| &slot.name);
        if let Some(name) = self
            .package
            .as_ref()
            .filter(|name| !names().any(|known| known == *name))
        {
            return Err(
                Error::new(format!("no lesson locks a package named `{name}`"))
                    .suggest(name, names()),
            );
        }
        states.reverse();
        Ok((states, updated))
    }

    fn one(
        &self,
        assembler: &Assembler,
        lesson: &Lesson,
        path: &RelPath,
        pool: &Lock,
        progress: &dyn Fn(&Lesson),
    ) -> Result<File> {
        let (saved, old) = (lesson.source.get(path), lock_in(&lesson.source, path));
        let is_named = |slot: &Slot| self.package.as_ref().is_none_or(|name| *name == slot.name);
        let mut arguments = Vec::new();
        if let (Some(name), Some(saved)) = (&self.package, saved) {
            let versions = old
                .slots()
                .filter(|slot| is_named(slot))
                .filter_map(|slot| old.choice(slot));
            arguments.extend(versions.map(|(version, _)| format!("{name}@{version}")));
            if arguments.is_empty() {
                return Ok(saved.clone());
            }
            arguments.extend(
                self.precise
                    .iter()
                    .map(|version| format!("--precise={version}")),
            );
        }
        progress(lesson);
        let resolver = resolver(assembler, lesson, &lesson.source, path)?;
        let valid = resolver.update(saved.map(File::bytes), &arguments)?;
        let new = Lock::parse(valid.bytes());
        let is_free = |slot: &Slot| is_named(slot) || new.choice(slot) != old.choice(slot);
        Ok(File::new(resolver.align(valid, pool, is_free).bytes()))
    }
}

impl Updated {
    fn note(&mut self, old: &Lock, new: &Lock) {
        self.has_locks = true;
        for slot in new.slots() {
            if let Some((from, to)) = old
                .choice(slot)
                .zip(new.choice(slot))
                .filter(|(from, to)| from != to)
            {
                let (had, has) = self.moves.entry(slot.name.clone()).or_default();
                had.insert(from.0.to_owned());
                has.insert(to.0.to_owned());
            }
        }
    }
}

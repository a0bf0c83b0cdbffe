//! Appends states to a course as lessons, making the course if there is none.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, Item, Table, value};

use super::contain::{self, Reference, Replacement};
use super::{Excluded, Source, folders, git_files, naming};
use crate::assemble::Assembler;
use crate::course::layout::{COURSE, LESSONS, TEMPLATES};
use crate::course::{Course, Lesson};
use crate::diagnostic::{Cannot, Error, Result};
use crate::disk::{self, Walk};
use crate::limits;
use crate::transaction::{Change, Record, Transaction, rewrite};
use crate::tree::{File, RelPath, Tree};

pub struct Import<'a> {
    pub source: Source,
    pub includes: &'a [PathBuf],
    pub replacements: &'a [Replacement],
    pub excluded: &'a Excluded,
}

pub struct Imported {
    pub is_new: bool,
    pub lessons: RangeInclusive<usize>,
    pub skipped: BTreeSet<String>,
    /// How many lessons each replacement changed.
    pub replaced: Vec<usize>,
    pub references: Vec<Reference>,
    /// Why `build` will refuse the course as it is.
    pub fault: Option<Error>,
    pub kept: Option<PathBuf>,
}

impl Import<'_> {
    pub fn run(mut self, transaction: &Transaction) -> Result<Imported> {
        let root = &transaction.root;
        let is_new = !root.join(COURSE).exists();
        let old = if is_new {
            Self::empty_course(root)?
        } else {
            transaction.course()?
        };
        let mut before = if is_new {
            Tree::default()
        } else {
            old.files.clone()
        };
        let replaced = self
            .replacements
            .iter()
            .map(|replacement| replacement.apply(&mut self.source.states));
        let replaced = replaced.collect::<Result<_>>()?;

        let mut lessons = rewrite::lessons(&old);
        let mut taken: HashSet<String> = lessons
            .iter()
            .map(|(slug, _)| slug.to_lowercase())
            .collect();
        for state in &self.source.states {
            let slug = naming::unique_slug(&state.name, lessons.len() + 1, &mut taken);
            let title = if state.title.trim().is_empty() {
                naming::words(&slug)
            } else {
                state.title.clone()
            };
            lessons.push((slug, rewrite::titled(&title)));
        }
        let mut files = rewrite::renumber(&old, &lessons)?;
        let since = (!old.lessons.is_empty()).then(|| lessons[old.lessons.len()].0.as_str());
        for folder in self.includes {
            self.include(folder, &old, since, &mut before, &mut files)?;
        }

        let frame = rewrite::frame(&old, &files)?;
        let assembler = Assembler::new(&frame)?;
        let added = &frame.lessons[old.lessons.len()..];
        let mut states: Vec<Tree> = old
            .lessons
            .iter()
            .map(|lesson| lesson.source.clone())
            .collect();
        for (lesson, mut state) in added.iter().zip(self.source.states) {
            // What the course gives every lesson need not be stored in each.
            let extras = assembler
                .files(lesson, &Tree::default())
                .unwrap_or_default();
            state
                .files
                .retain(|path, file| extras.get(path) != Some(file));
            states.push(state.files);
        }
        rewrite::store(&old, &mut files, &states)?;
        git_files::tell_git(transaction, &frame, &mut before, &mut files)?;

        let source = |lesson: &Lesson| &states[lesson.number - 1];
        let mut fault = None;
        let assembled = added.iter().map(|lesson| {
            let files = assembler
                .files(lesson, source(lesson))
                .unwrap_or_else(|error| {
                    fault.get_or_insert(error.within(lesson.label()));
                    source(lesson).clone()
                });
            (lesson.number, files)
        });
        let references = contain::references(assembled);
        let kept = transaction.commit(Change {
            course: Some(Record::new("the import", &before, &files)),
            ..Change::default()
        })?;
        Ok(Imported {
            is_new,
            lessons: old.lessons.len() + 1..=states.len(),
            skipped: self.source.skipped,
            replaced,
            references,
            fault,
            kept,
        })
    }

    fn empty_course(root: &Path) -> Result<Course> {
        let is_used = |name: &&str| {
            root.join(name)
                .read_dir()
                .is_ok_and(|mut found| found.next().is_some())
        };
        if let Some(name) = [LESSONS, TEMPLATES].into_iter().find(is_used) {
            return Err(Error::new(format!(
                "{} has a {name}/ of its own, and no {COURSE}",
                root.display()
            ))
            .help("give the course a new folder with `-C DIR`"));
        }
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let title = naming::words(&folder);
        let manifest = format!(
            "format = 1\nname = \"{}\"\ntitle = {}\n",
            naming::name_for(root),
            toml::Value::from(title)
        );
        Course::parse(
            root,
            Tree::from_iter([(RelPath::known(COURSE), File::new(manifest))]),
        )
    }

    /// Declares `folder` as an include, and copies it into the course unless it is there.
    fn include(
        &mut self,
        folder: &Path,
        old: &Course,
        since: Option<&str>,
        before: &mut Tree,
        files: &mut Tree,
    ) -> Result<()> {
        let real = dunce::canonicalize(folder).cannot("open", folder)?;
        let to = RelPath::from_path(Path::new(real.file_name().unwrap_or_default()))?;
        let from = real
            .strip_prefix(&old.root)
            .map_or(Ok(to.clone()), RelPath::from_path)?;
        let mut read = |path: &Path| -> Result<Tree> {
            let mut found = Tree::default();
            if path.is_dir() {
                found.graft(
                    &from,
                    &folders::read(
                        path,
                        &[path.to_owned()],
                        self.excluded,
                        &mut self.source.skipped,
                    )?,
                );
            } else if path.exists() {
                let walk = Walk {
                    within: &[path.to_owned()],
                    skip: &|_, _| false,
                    file_limit: limits::FILE,
                };
                found.insert(from.clone(), disk::read_file(path, &walk)?);
            }
            Ok(found)
        };
        let (wanted, mut there) = (read(&real)?, read(&from.under(&old.root))?);
        before.extend(there.clone());
        there.extend(
            files
                .below(&from)
                .map(|(path, file)| (path.clone(), file.clone())),
        );
        if (!there.is_empty() && there != wanted) || from.is_within(TEMPLATES) || *from == *COURSE {
            return Err(Error::new(format!(
                "cannot include {}: the course has another use for `{from}`",
                folder.display()
            ))
            .help("give one of the two another name"));
        }
        files.extend(wanted);
        if old
            .includes
            .iter()
            .any(|include| include.from == from && *include.lessons.end() == usize::MAX)
        {
            return Ok(());
        }
        let mut table = Table::from_iter([("from", &*from), ("to", &*to)]);
        table.extend(since.map(|slug| ("since", value(slug))));
        rewrite::edit_toml(files, &RelPath::known(COURSE), |document| {
            match document
                .entry("include")
                .or_insert(Item::ArrayOfTables(ArrayOfTables::new()))
            {
                Item::ArrayOfTables(tables) => tables.push(table),
                other => other
                    .as_array_mut()
                    .into_iter()
                    .for_each(|list| list.push(table.clone().into_inline_table())),
            }
        })
    }
}

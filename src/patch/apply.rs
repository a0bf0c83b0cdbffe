//! Turns one tree into the next.

use super::hunk::Hunk;
use super::lines::{self, Kind};
use super::place::{Move, Placer};
use super::source::Source;
use super::{Action, Body, Section, parse};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::tree::{Blob, File, RelPath, Tree};

/// With `moves`, hunks may be placed at other lines than they name.
pub fn all(source: &Source, tree: &Tree, moves: Option<&mut Vec<Move>>) -> Result<Tree> {
    let mut applier = Applier {
        source,
        moves,
        produced: 0,
    };
    let mut tree = tree.clone();
    for sections in parse::commits(source)? {
        tree = applier.commit(&sections, &tree)?;
        limits::FILES.check(tree.len() as u64, "the number of files in the lesson")?;
    }
    Ok(tree)
}

struct Applier<'a> {
    source: &'a Source<'a>,
    moves: Option<&'a mut Vec<Move>>,
    produced: u64,
}

impl Applier<'_> {
    /// As in git, sources are read from the old tree, so two files can swap names.
    fn commit(&mut self, sections: &[Section], old: &Tree) -> Result<Tree> {
        let mut new = old.clone();
        for section in sections {
            match &section.action {
                Action::Delete => new.remove(&section.path),
                Action::Rename(from) => new.remove(from),
                _ => None,
            };
        }
        let empty = File::new("");
        for section in sections {
            let path = &section.path;
            let before = match &section.action {
                Action::Create => &empty,
                Action::Modify => self.existing(section, &new, path)?,
                Action::Delete => self.existing(section, old, path)?,
                Action::Rename(from) | Action::Copy(from) => self.existing(section, old, from)?,
            };
            let file = File {
                blob: self.content(section, &before.blob)?,
                executable: section.executable.unwrap_or(before.executable),
            };
            if section.action == Action::Delete {
                if !file.bytes().is_empty() {
                    let message = format!(
                        "the patch deletes {path}, which has more in it than the patch shows"
                    );
                    return Err(self.stale(section, message));
                }
            } else if let Some(other) = new.obstacle(path) {
                let message = format!(
                    "{path} and {other} cannot both exist: one name would be a file and a folder"
                );
                return Err(self.stale(section, message));
            } else if new.insert(path.clone(), file).is_some() && section.action != Action::Modify {
                return Err(self.stale(
                    section,
                    format!("the patch creates {path}, which already exists"),
                ));
            }
        }
        Ok(new)
    }

    fn existing<'t>(&self, section: &Section, tree: &'t Tree, path: &RelPath) -> Result<&'t File> {
        let message = || format!("the patch needs {path}, which the lesson before does not have");
        tree.get(path).ok_or_else(|| self.stale(section, message()))
    }

    fn stale(&self, section: &Section, message: String) -> Error {
        Error::new(message)
            .at(self.source.span(&section.at))
            .help(super::place::CARRY)
    }

    fn content(&mut self, section: &Section, old: &Blob) -> Result<Blob> {
        let source = self.source;
        let locate = |error: Error| error.at(source.span(&section.at));
        let new = match &section.body {
            Body::Text(hunks) if hunks.is_empty() => return Ok(old.clone()),
            Body::Text(hunks) => self.text(&section.path, hunks, old.bytes())?,
            Body::Binary(payload) => payload.apply(old.bytes()).map_err(locate)?,
        };
        self.produced += new.len() as u64;
        let size = format_args!("the size of {}", section.path);
        limits::FILE.check(new.len() as u64, size).map_err(locate)?;
        limits::CONTENT
            .check(self.produced, "the content that the patch makes")
            .map_err(locate)?;
        Ok(Blob::new(new))
    }

    fn text(&mut self, path: &RelPath, hunks: &[Hunk], old: &[u8]) -> Result<Vec<u8>> {
        let source = self.source;
        let old_lines: Vec<&[u8]> = lines::split(old).collect();
        let mut placer = Placer::new(source, path, &old_lines, self.moves.as_deref_mut());
        let added = hunks
            .iter()
            .flat_map(|hunk| &hunk.rows)
            .filter(|(row, _)| row.kind == Kind::Added);
        let mut new =
            Vec::with_capacity(old.len() + added.map(|(row, _)| row.text.len()).sum::<usize>());
        let mut push = |line: &[u8], hunk: &Hunk| {
            if new.last().is_some_and(|last| *last != b'\n') {
                return Err(
                    Error::new(format!("the patch would join two lines of {path}"))
                        .at(source
                            .span(&hunk.at)
                            .label("a line with no newline is not the last one"))
                        .help(parse::REMAKE),
                );
            }
            new.extend_from_slice(line);
            Ok(())
        };
        let mut done = 0;
        for (index, hunk) in hunks.iter().enumerate() {
            let start = placer.place(hunk, done)?;
            let kept = hunk
                .rows
                .iter()
                .filter(|(row, _)| row.kind != Kind::Removed);
            let before = &old_lines[done..start];
            done = start + hunk.old_rows().count();
            let after = if index + 1 == hunks.len() {
                &old_lines[done..]
            } else {
                &[]
            };
            (before.iter().copied())
                .chain(kept.map(|(row, _)| row.text))
                .chain(after.iter().copied())
                .try_for_each(|line| push(line, hunk))?;
        }
        Ok(new)
    }
}

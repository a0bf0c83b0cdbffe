//! Where a hunk goes: at its own line, or nowhere unless the author asked for it to be moved.

use super::hunk::Hunk;
use super::lines;
use super::source::Source;
use crate::diagnostic::{Error, Result, listing};
use crate::tree::RelPath;

pub const CARRY: &str = "if an earlier patch was changed by hand, put it back: `lessonsmith edit` \
                         makes a change and carries it through the later lessons";

/// A hunk that was found at another line than it names. Lines count from 1.
#[derive(Debug)]
pub struct Move {
    pub path: RelPath,
    pub from: usize,
    pub to: usize,
    /// The function or other heading that it is under now.
    pub heading: String,
}

pub struct Placer<'a> {
    source: &'a Source<'a>,
    path: &'a RelPath,
    old: &'a [&'a [u8]],
    moves: Option<&'a mut Vec<Move>>,
}

impl<'a> Placer<'a> {
    pub fn new(
        source: &'a Source<'a>,
        path: &'a RelPath,
        old: &'a [&'a [u8]],
        moves: Option<&'a mut Vec<Move>>,
    ) -> Self {
        Self {
            source,
            path,
            old,
            moves,
        }
    }

    /// The index of the hunk's first old line, which must not be before `earliest`.
    pub fn place(&mut self, hunk: &Hunk, earliest: usize) -> Result<usize> {
        let wanted: Vec<&[u8]> = hunk.old_rows().map(|(row, _)| row.text).collect();
        let fits = |start: usize| {
            self.old
                .get(start..)
                .is_some_and(|rest| rest.starts_with(&wanted))
        };
        // `-0,0` was made for an empty file: in any other, nothing says that the top is right.
        let expects_empty = wanted.is_empty() && hunk.start == 0 && !self.old.is_empty();
        if hunk.start >= earliest && fits(hunk.start) && !expects_empty {
            return Ok(hunk.start);
        }
        let places = self.occurrences(&wanted, earliest);
        let heading = |start: usize| {
            self.old[..start]
                .iter()
                .rev()
                .find_map(|line| lines::heading(line))
        };
        let same_heading =
            |start: &usize| heading(*start).is_some_and(|line| line.starts_with(hunk.heading));
        let likely: Vec<usize> = match places[..] {
            [only] if hunk.heading.is_empty() => vec![only],
            _ => places.iter().copied().filter(same_heading).collect(),
        };
        let (Some(moves), &[start]) = (&mut self.moves, &likely[..]) else {
            return Err(self.mismatch(hunk, &places, likely.len() == 1));
        };
        moves.push(Move {
            path: self.path.clone(),
            from: hunk.start + 1,
            to: start + 1,
            heading: String::from_utf8_lossy(heading(start).unwrap_or_default()).into_owned(),
        });
        Ok(start)
    }

    /// The first few places where `wanted` stands as whole lines, found in linear time.
    fn occurrences(&self, wanted: &[&[u8]], earliest: usize) -> Vec<usize> {
        if wanted.is_empty() {
            return Vec::new();
        }
        let text = [&[&b"\n"[..]], &self.old[earliest..]].concat().concat();
        let needle = [&[&b"\n"[..]], wanted].concat().concat();
        let finder = memchr::memmem::Finder::new(&needle);
        let (mut places, mut offset, mut line) = (Vec::new(), 0, earliest);
        while places.len() < 100
            && let Some(found) = finder.find(&text[offset..])
        {
            line += memchr::memchr_iter(b'\n', &text[offset..offset + found]).count();
            if self.old[line..].starts_with(wanted) {
                places.push(line);
            }
            (offset, line) = (offset + found + 1, line + 1);
        }
        places
    }

    fn mismatch(&self, hunk: &Hunk, places: &[usize], movable: bool) -> Error {
        let path = self.path;
        let mut rows = hunk.old_rows().zip(hunk.start..);
        let differing = rows.find(|((row, _), index)| self.old.get(*index) != Some(&row.text));
        let span = match differing {
            Some(((row, at), index)) => self.source.span(at).label(match self.old.get(index) {
                Some(found) => describe(found, row.text, index + 1),
                None => format!(
                    "the file has only {} lines before this lesson",
                    self.old.len()
                ),
            }),
            None if hunk.old_rows().next().is_some() => self
                .source
                .span(&hunk.at)
                .label("this hunk overlaps the one before it"),
            None => self.source.span(&hunk.at).label(format!(
                "no context says where this goes in a file of {} lines",
                self.old.len()
            )),
        };
        let error = Error::new(format!("the patch no longer applies to {path}")).at(span);
        if places.is_empty() {
            return error.help(CARRY);
        }
        let numbers = listing(places.iter().map(|start| start + 1), ", ");
        let error = error.note(format!(
            "the hunk names line {}; its lines also stand at line {numbers}",
            hunk.start + 1
        ));
        if movable {
            error.help("if that is the right place, `lessonsmith refresh` moves it there")
        } else {
            error.help(
                "`lessonsmith refresh` moves a hunk only to a single match under the heading in its `@@` line; \
                 if one of these is right, write that line number in the header",
            )
        }
    }
}

fn describe(found: &[u8], wanted: &[u8], number: usize) -> String {
    let ending = |line: &[u8]| match line {
        [.., b'\r', b'\n'] => "CRLF",
        [.., b'\n'] => "LF",
        _ => "no newline",
    };
    if found.trim_ascii_end() == wanted.trim_ascii_end() && ending(found) != ending(wanted) {
        return format!(
            "line {number} of the file ends in {}, and this one in {}",
            ending(found),
            ending(wanted)
        );
    }
    let shown = String::from_utf8_lossy(&found[..found.len().min(200)]);
    format!(
        "the lesson before has `{}` here, at line {number}",
        shown.trim_end_matches(['\r', '\n'])
    )
}

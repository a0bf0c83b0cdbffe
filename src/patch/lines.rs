//! Line diffs, for patches and for pages.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

const CONTEXT: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Same,
    Removed,
    Added,
}

impl Kind {
    pub fn mark(self) -> u8 {
        match self {
            Self::Same => b' ',
            Self::Removed => b'-',
            Self::Added => b'+',
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub kind: Kind,
    /// With its newline, if it has one.
    pub text: &'a [u8],
}

/// Changed rows with their context.
pub struct Hunk<'a> {
    /// Indexes into the old and the new lines.
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub rows: &'a [Row<'a>],
    /// The nearest line above that starts a function or the like.
    pub heading: Option<&'a [u8]>,
}

/// Only LF ends a line, as in git.
pub fn split(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = content;
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        rest.split_off(..end).filter(|line| !line.is_empty())
    })
}

/// Names and numbers whole, and every other character alone.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    // All bytes of other scripts count as letters, so no character is ever split.
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.chunk_by(move |a, b| is_letter(a) && is_letter(b))
}

/// The line as a hunk heading, if it is one by git's default rule.
pub fn heading(line: &[u8]) -> Option<&[u8]> {
    let first = *line.first()?;
    (first.is_ascii_alphabetic() || first == b'_' || first == b'$').then(|| line.trim_ascii_end())
}

/// Every line of both versions, in order.
pub fn rows<'a>(old: &'a [u8], new: &'a [u8]) -> Vec<Row<'a>> {
    let (old, new): (Vec<_>, Vec<_>) = (split(old).collect(), split(new).collect());
    let mut rows = Vec::with_capacity(new.len());
    for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, from, to) = step.as_tag_tuple();
        let mut push =
            |kind, lines: &[&'a [u8]]| rows.extend(lines.iter().map(|text| Row { kind, text }));
        if tag == DiffTag::Equal {
            push(Kind::Same, &old[from]);
        } else {
            push(Kind::Removed, &old[from]);
            push(Kind::Added, &new[to]);
        }
    }
    let mut at = 0;
    while at < rows.len() {
        let length = rows[at..]
            .iter()
            .take_while(|row| row.kind != Kind::Same)
            .count();
        let block = at..at + length;
        at = match &rows[block.clone()] {
            [] => at + 1,
            [first, rest @ ..] if rest.iter().all(|row| row.kind == first.kind) => {
                slide(&mut rows, block)
            }
            _ => block.end,
        };
    }
    rows
}

/// A block between repeated lines can sit in several places. This picks the one that people would,
/// so that a new function does not begin with the closing brace of the last. Returns its end.
fn slide(rows: &mut [Row], block: Range<usize>) -> usize {
    const REACH: usize = 50;
    let length = block.len();
    let repeats = |outside: usize, inside: usize| {
        rows.get(outside)
            .is_some_and(|row| row.kind == Kind::Same && row.text == rows[inside].text)
    };
    let up = (0..block.start)
        .rev()
        .take(REACH)
        .take_while(|&at| repeats(at, at + length))
        .count();
    let down = (block.end..)
        .take(REACH)
        .take_while(|&at| repeats(at, at - length))
        .count();
    let cost = |cut: usize| {
        let (Some(before), Some(after)) = (rows[..cut].last(), rows.get(cut)) else {
            return 0;
        };
        let code = after.text.trim_ascii_start();
        match code.first() {
            _ if before.text.trim_ascii().is_empty() => after.text.len() - code.len(),
            None => 1 + before.text.len() - before.text.trim_ascii_start().len(),
            Some(b'}' | b')' | b']') => 12 + after.text.len() - code.len(),
            Some(_) => 10 + after.text.len() - code.len(),
        }
    };
    let places = (block.start - up..=block.start + down).rev();
    let best = places
        .min_by_key(|&start| cost(start) + cost(start + length))
        .unwrap_or(block.start);
    let kind = rows[block.start].kind;
    rows[block].iter_mut().for_each(|row| row.kind = Kind::Same);
    rows[best..best + length]
        .iter_mut()
        .for_each(|row| row.kind = kind);
    best + length
}

/// Groups the changes in `rows`, with three lines of context.
pub fn hunks<'a>(rows: &'a [Row<'a>]) -> Vec<Hunk<'a>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|&at| rows[at].kind != Kind::Same) {
        let span = at.saturating_sub(CONTEXT)..rows.len().min(at + 1 + CONTEXT);
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = span.end,
            _ => spans.push(span),
        }
    }
    let (mut seen, mut old, mut new, mut nearest) = (0, 0, 0, None);
    let mut pass = |end: usize| {
        for row in &rows[seen..end] {
            new += usize::from(row.kind != Kind::Removed);
            if row.kind != Kind::Added {
                old += 1;
                nearest = heading(row.text).or(nearest);
            }
        }
        seen = end;
        (old, new, nearest)
    };
    let hunk = |span: Range<usize>| {
        let ((old, new, heading), (old_end, new_end, _)) = (pass(span.start), pass(span.end));
        Hunk {
            old: old..old_end,
            new: new..new_end,
            rows: &rows[span],
            heading,
        }
    };
    spans.into_iter().map(hunk).collect()
}

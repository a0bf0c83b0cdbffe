//! Combines two sides' edits to one text.
//!
//! This is not `similar`'s merge, because a lone CR must not end a line, and because the same
//! steps have to work on words.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Sides;
use super::diff::{self, Edit};
use crate::patch::lines::split;

pub enum Piece<'a> {
    Clean(Cow<'a, [u8]>),
    Disputed(Sides<&'a [u8]>),
}

impl Piece<'_> {
    pub fn is_disputed(&self) -> bool {
        matches!(self, Self::Disputed(_))
    }

    /// Empty for a disputed piece.
    pub fn clean(&self) -> &[u8] {
        match self {
            Self::Clean(text) => text,
            Self::Disputed(_) => &[],
        }
    }
}

/// Edits that touch are combined when one of them only rewrites lines in place: then there is
/// no doubt about the order. Git would ask, in every lesson that adds to the end of a list.
pub fn lines(sides: Sides<&[u8]>) -> Vec<Piece<'_>> {
    let in_place =
        |edit: &Edit| split(&sides.base[edit.range.clone()]).count() == split(edit.text).count();
    combine(sides, diff::by_line, &|first, second| {
        (in_place(first) || in_place(second)) && is_whole(first.text)
    })
}

/// Both sides' edits, if no line was changed by both.
pub fn all_lines(sides: Sides<&[u8]>) -> Option<Vec<u8>> {
    undisputed(combine(sides, diff::by_line, &|first, _| {
        is_whole(first.text)
    }))
}

/// Both sides' edits, if no word was changed by both.
pub fn all_words(sides: Sides<&[u8]>) -> Option<Vec<u8>> {
    undisputed(combine(sides, diff::by_word, &|_, _| true))
}

pub fn is_whole(lines: &[u8]) -> bool {
    lines.last().is_none_or(|last| *last == b'\n')
}

fn undisputed(pieces: Vec<Piece>) -> Option<Vec<u8>> {
    let clean: Vec<&[u8]> = pieces.iter().map(Piece::clean).collect();
    (!pieces.iter().any(Piece::is_disputed)).then(|| clean.concat())
}

fn combine<'a>(
    sides: Sides<&'a [u8]>,
    diff: fn(&[u8], &'a [u8]) -> Vec<Edit<'a>>,
    may_touch: &dyn Fn(&Edit, &Edit) -> bool,
) -> Vec<Piece<'a>> {
    let Sides { base, ours, theirs } = sides;
    let texts = [ours, theirs];
    let of = |side: usize| {
        diff(base, texts[side])
            .into_iter()
            .map(move |edit| (edit, side))
    };
    let mut edits: Vec<(Edit, usize)> = of(0).chain(of(1)).collect();
    edits.sort_by_key(|(edit, _)| (edit.range.start, edit.range.end));

    let (mut pieces, mut rest) = (Vec::new(), &edits[..]);
    // How far the base and each side have been read.
    let (mut done, mut read) = (0, [0, 0]);
    while let Some((first, _)) = rest.first() {
        let mut range = first.range.clone();
        let touches = |(edit, _): &&(Edit, usize)| {
            (edit.range.start <= range.end)
                .then(|| range.end = range.end.max(edit.range.end))
                .is_some()
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(touches).count());
        pieces.push(Piece::Clean(base[done..range.start].into()));
        let [ours, theirs] = [0, 1].map(|side| {
            let own = group.iter().filter(|(_, whose)| *whose == side);
            let length = own.fold(range.len(), |length, (edit, _)| {
                length + edit.text.len() - edit.range.len()
            });
            let start = read[side] + range.start - done;
            read[side] = start + length;
            &texts[side][start..start + length]
        });
        done = range.end;
        let here = Sides {
            base: &base[range.clone()],
            ours,
            theirs,
        };
        let combined = (here.agreed().map(Cow::from))
            .or_else(|| interleave(base, range, group, may_touch).map(Cow::from));
        pieces.push(combined.map_or(Piece::Disputed(here), Piece::Clean));
    }
    pieces.push(Piece::Clean(base[done..].into()));
    pieces
}

/// Applies edits that touch but do not overlap.
fn interleave(
    base: &[u8],
    range: Range<usize>,
    group: &[(Edit, usize)],
    may_touch: &dyn Fn(&Edit, &Edit) -> bool,
) -> Option<Vec<u8>> {
    let are_apart = |[(first, _), (second, _)]: &[(Edit, usize); 2]| {
        first.range.end <= second.range.start
            && first.range != second.range
            && may_touch(first, second)
    };
    group.array_windows().all(are_apart).then(|| {
        let (mut out, mut done) = (Vec::new(), range.start);
        for (edit, _) in group {
            out.extend([&base[done..edit.range.start], edit.text].concat());
            done = edit.range.end;
        }
        out
    })
}

/// For texts with no common base: every difference is disputed.
pub fn differences<'a>(ours: &'a [u8], theirs: &'a [u8]) -> Vec<Piece<'a>> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for Edit { range, text } in diff::by_line(ours, theirs) {
        pieces.push(Piece::Clean(ours[done..range.start].into()));
        done = range.end;
        pieces.push(Piece::Disputed(Sides {
            base: &[],
            ours: &ours[range],
            theirs: text,
        }));
    }
    pieces.push(Piece::Clean(ours[done..].into()));
    pieces
}

/// When both sides add only `mod` lines, or only `use` lines, at one place, their order means
/// nothing: all are kept, sorted as rustfmt would. One side may go on with a new paragraph, which
/// then follows the list. `before` is the text above them.
pub fn declarations(sides: Sides<&[u8]>, before: &[u8]) -> Option<Vec<u8>> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(?:pub(?:\([^)]*\))? )?(mod|use) ([^;]+);\r?\n$").expect("a valid pattern")
    });
    // An attribute or a comment above would come to describe another line.
    let above = before
        .trim_ascii_end()
        .rsplit(|byte| *byte == b'\n')
        .next()?;
    let is_described = [&b"#["[..], b"///"]
        .iter()
        .any(|start| above.trim_ascii().starts_with(start));
    let (mut all, mut rests) = (Vec::new(), Vec::new());
    for mut rest in [sides.ours, sides.theirs] {
        for found in split(rest).map_while(|line| DECLARATION.captures(line)) {
            let (line, [keyword, name]) = found.extract();
            all.push((keyword, name, line));
            rest = &rest[line.len()..];
        }
        rests.extend((!rest.is_empty()).then_some(rest));
    }
    all.sort();
    all.dedup();
    let are_alike = all.array_windows().all(|[a, b]| a.0 == b.0 && a.1 != b.1);
    let is_paragraph = |rest: &[u8]| {
        split(rest)
            .next()
            .is_some_and(|line| line.trim_ascii().is_empty())
            && split(rest).all(|line| all.iter().all(|declared| declared.2 != line))
    };
    let is_clear = match rests[..] {
        [] => true,
        [rest] => is_paragraph(rest),
        _ => false,
    };
    let lines = all.iter().map(|(_, _, line)| *line).chain(rests);
    (sides.base.is_empty() && are_alike && is_clear && !is_described)
        .then(|| lines.flatten().copied().collect())
}

//! What one side did to the base, as byte ranges.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::patch::lines;

/// Puts `text` in place of `range` of the base.
#[derive(Clone, PartialEq)]
pub struct Edit<'a> {
    pub range: Range<usize>,
    pub text: &'a [u8],
}

/// Where an edit is in the base and in the side.
type Ranges = (Range<usize>, Range<usize>);

pub fn by_line<'a>(base: &[u8], side: &'a [u8]) -> Vec<Edit<'a>> {
    let found = compare(base, side, |text| lines::split(text).collect());
    edits(slide(found, base, side), side)
}

pub fn by_word<'a>(base: &[u8], side: &'a [u8]) -> Vec<Edit<'a>> {
    edits(compare(base, side, |text| words(text).collect()), side)
}

/// Runs of letters and digits, and every other byte on its own.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.chunk_by(move |a, b| is_letter(a) && is_letter(b))
}

fn edits(found: Vec<Ranges>, side: &[u8]) -> Vec<Edit<'_>> {
    let edit = |(range, new): Ranges| Edit {
        range,
        text: &side[new],
    };
    found.into_iter().map(edit).collect()
}

fn compare(base: &[u8], side: &[u8], split: fn(&[u8]) -> Vec<&[u8]>) -> Vec<Ranges> {
    let (head, tail) = common_ends(base, side);
    let tokens = [base, side].map(|text| split(&text[head..text.len() - tail]));
    let [old, new] = tokens.each_ref().map(|tokens| {
        let mut offsets = vec![head];
        for token in tokens {
            offsets.push(offsets[offsets.len() - 1] + token.len());
        }
        offsets
    });
    let mut found = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, &tokens[0], &tokens[1]) {
        let (tag, from, to) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            // An empty range's position is not reliable, so positions follow from the last edit.
            let (base_end, side_end) = found
                .last()
                .map_or((head, head), |(old, new): &Ranges| (old.end, new.end));
            let gap = match tag {
                DiffTag::Insert => new[to.start] - side_end,
                _ => old[from.start] - base_end,
            };
            let (removed, added) = (old[from.end] - old[from.start], new[to.end] - new[to.start]);
            let (at, to) = (base_end + gap, side_end + gap);
            push(&mut found, (at..at + removed, to..to + added));
        }
    }
    found
}

/// Edits that touch become one.
fn push(found: &mut Vec<Ranges>, (old, new): Ranges) {
    match found.last_mut() {
        Some(last) if last.0.end == old.start => (last.0.end, last.1.end) = (old.end, new.end),
        _ => found.push((old, new)),
    }
}

/// The lengths of the whole lines that both start with, and of those they end with. Most edits
/// are small, so this spares splitting nearly all of a file into lines.
fn common_ends(a: &[u8], b: &[u8]) -> (usize, usize) {
    const STRIDE: usize = 64;
    let same = |(a, b): &(&[u8], &[u8])| a == b;
    let strides = a.chunks_exact(STRIDE).zip(b.chunks_exact(STRIDE));
    let head = strides.take_while(same).count() * STRIDE;
    let rest = a[head..].iter().zip(&b[head..]);
    let head = head + rest.take_while(|(a, b)| a == b).count();
    let head = memchr::memrchr(b'\n', &a[..head]).map_or(0, |at| at + 1);

    let (a, b) = (&a[head..], &b[head..]);
    let strides = a.rchunks_exact(STRIDE).zip(b.rchunks_exact(STRIDE));
    let tail = strides.take_while(same).count() * STRIDE;
    let rest = a.iter().rev().zip(b.iter().rev()).skip(tail);
    let tail = tail + rest.take_while(|(a, b)| a == b).count();
    let starts_line = |text: &[u8]| text.len() == tail || text[text.len() - tail - 1] == b'\n';
    if starts_line(a) && starts_line(b) {
        return (head, tail);
    }
    let partial = memchr::memchr(b'\n', &a[a.len() - tail..]).map_or(tail, |at| at + 1);
    (head, tail - partial)
}

/// Lines added or removed among repeated ones could sit in several places. As in git they go to
/// the lowest, so that the same change on both sides is seen as one.
fn slide(found: Vec<Ranges>, base: &[u8], side: &[u8]) -> Vec<Ranges> {
    let mut slid = Vec::with_capacity(found.len());
    for (index, (old, new)) in found.iter().enumerate() {
        let room = found.get(index + 1).map_or(base.len(), |next| next.0.start) - old.end;
        let moving = match (old.is_empty(), new.is_empty()) {
            (true, _) => &side[new.start..],
            (_, true) => &base[old.start..],
            _ => &[],
        };
        let is_joined = slid
            .last()
            .is_some_and(|last: &Ranges| last.0.end == old.start);
        let by: usize = lines::split(moving)
            .zip(lines::split(&base[old.end..old.end + room]))
            .take_while(|(first, next)| first == next && !is_joined)
            .map(|(line, _)| line.len())
            .sum();
        let shift = |range: &Range<usize>| range.start + by..range.end + by;
        push(&mut slid, (shift(old), shift(new)));
    }
    slid
}

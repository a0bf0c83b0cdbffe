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

/// Equal lines after the last difference that are still compared, as room for it to slide into.
const MARGIN: usize = 32;

pub fn by_line<'a>(base: &[u8], side: &'a [u8]) -> Vec<Edit<'a>> {
    compare(base, side, |text| lines::split(text).collect())
}

pub fn by_word<'a>(base: &[u8], side: &'a [u8]) -> Vec<Edit<'a>> {
    compare(base, side, |text| lines::words(text).collect())
}

fn compare<'a>(base: &[u8], side: &'a [u8], split: fn(&[u8]) -> Vec<&[u8]>) -> Vec<Edit<'a>> {
    let (head, mut tail) = common_ends(base, side);
    tail -= lines::split(&base[base.len() - tail..])
        .take(MARGIN)
        .map(<[u8]>::len)
        .sum::<usize>();
    let tokens = [base, side].map(|text| split(&text[head..text.len() - tail]));
    let [mut removed, mut added] = tokens.each_ref().map(|tokens| vec![true; tokens.len()]);
    for step in similar::capture_diff_slices(Algorithm::Myers, &tokens[0], &tokens[1]) {
        if let (DiffTag::Equal, old, new) = step.as_tag_tuple() {
            removed[old].fill(false);
            added[new].fill(false);
        }
    }
    slide(&mut removed, &tokens[0], &added);
    slide(&mut added, &tokens[1], &removed);
    let (old, new) = (
        gaps(&removed, &tokens[0], head),
        gaps(&added, &tokens[1], head),
    );
    let changed = old
        .zip(new)
        .filter(|(old, new)| !old.is_empty() || !new.is_empty());
    changed
        .map(|(range, new)| Edit {
            range,
            text: &side[new],
        })
        .collect()
}

/// The bytes that are changed before each unchanged token, and after the last.
fn gaps(changed: &[bool], tokens: &[&[u8]], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    let mut lengths = tokens.iter().map(|token| token.len());
    changed.split(|changed| !changed).map(move |run| {
        let gap = at..at + lengths.by_ref().take(run.len()).sum::<usize>();
        at = gap.end + lengths.next().unwrap_or(0);
        gap
    })
}

/// A run of changes among repeated tokens could sit in several places. This chooses as git does,
/// so that a merge finds the same edits: runs that can meet become one, which goes opposite a
/// change on the `other` side if it can, and otherwise as far down as it can.
fn slide(changed: &mut [bool], tokens: &[&[u8]], other: &[bool]) {
    let is_opposite: Vec<bool> = other
        .split(|changed| !changed)
        .map(|run| !run.is_empty())
        .collect();
    let mut run = Run {
        changed,
        tokens,
        start: 0,
        end: 0,
        gap: 0,
    };
    while run.start < tokens.len() {
        run.grow();
        let (mut length, mut best) = (0, None);
        while length != run.end - run.start {
            length = run.end - run.start;
            while run.up() {}
            best = is_opposite[run.gap].then_some(run.gap);
            while run.down() {
                best = is_opposite[run.gap].then_some(run.gap).or(best);
            }
        }
        while best.is_some_and(|gap| gap < run.gap) && run.up() {}
        (run.start, run.end, run.gap) = (run.end + 1, run.end + 1, run.gap + 1);
    }
}

struct Run<'a> {
    changed: &'a mut [bool],
    tokens: &'a [&'a [u8]],
    start: usize,
    end: usize,
    /// The number of unchanged tokens before it.
    gap: usize,
}

impl Run<'_> {
    /// Takes in the runs that it touches.
    fn grow(&mut self) {
        self.start -= self.changed[..self.start]
            .iter()
            .rev()
            .take_while(|changed| **changed)
            .count();
        self.end += self.changed[self.end..]
            .iter()
            .take_while(|changed| **changed)
            .count();
    }

    fn up(&mut self) -> bool {
        let can = self.start > 0 && self.tokens[self.start - 1] == self.tokens[self.end - 1];
        if can {
            (self.start, self.end, self.gap) = (self.start - 1, self.end - 1, self.gap - 1);
            self.changed.swap(self.start, self.end);
            self.grow();
        }
        can
    }

    fn down(&mut self) -> bool {
        let can = self.tokens.get(self.end) == Some(&self.tokens[self.start]);
        if can {
            self.changed.swap(self.start, self.end);
            (self.start, self.end, self.gap) = (self.start + 1, self.end + 1, self.gap + 1);
            self.grow();
        }
        can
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

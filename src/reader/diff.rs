//! A hunk as HTML, with the changed words of each edited line marked.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::code::{Line, MARKED};
use crate::patch::lines::{Kind, words};

/// How many added lines are tried as the new form of a removed one.
const CANDIDATES: usize = 16;
/// Lines with more words and signs are not compared, which takes time with the square of their number.
const WORDS: usize = 200;

/// `old` and `new` start at the hunk's first lines.
pub fn render(kinds: &[Kind], mut old: &[Line], mut new: &[Line]) -> String {
    let mut out = String::new();
    for block in kinds.chunk_by(|a, b| (*a == Kind::Same) == (*b == Kind::Same)) {
        let count = |lacks| block.iter().filter(|kind| **kind != lacks).count();
        let (removed, added);
        (removed, old) = old.split_at(count(Kind::Added));
        (added, new) = new.split_at(count(Kind::Removed));
        if block[0] == Kind::Same {
            added
                .iter()
                .for_each(|line| row(&mut out, "span", line, &[]));
            continue;
        }
        let mut marks = vec![Vec::new(); added.len()];
        let prints: Vec<u128> = added.iter().map(fingerprint).collect();
        let mut next = 0;
        for line in removed {
            let own = fingerprint(line);
            let unlike = |at: &usize| {
                (own ^ prints[*at]).count_ones() * 100 / (own | prints[*at] | 1).count_ones()
            };
            let likeliest = (next..added.len()).take(CANDIDATES).min_by_key(unlike);
            match likeliest.and_then(|at| Some((at, edit(line.text, added[at].text)?))) {
                Some((at, edit)) => {
                    row(&mut out, "del", line, &edit.removed);
                    (marks[at], next) = (edit.added, at + 1);
                }
                None => row(&mut out, "del", line, &[]),
            }
        }
        for (line, marks) in added.iter().zip(marks) {
            row(&mut out, "ins", line, &marks);
        }
    }
    out
}

/// One bit for each of its words: enough to choose among lines, at a fraction of a diff's cost.
fn fingerprint(line: &Line) -> u128 {
    let hash = |word: &[u8]| {
        word.iter()
            .fold(0, |hash, byte| (hash * 31 + u32::from(*byte)) % 127)
    };
    words(line.text.trim().as_bytes()).fold(0, |bits, word| bits | 1 << hash(word))
}

fn row(out: &mut String, tag: &str, line: &Line, marks: &[Range<usize>]) {
    let mut classes = line.classes.to_vec();
    for at in marks.iter().cloned().flatten() {
        classes[at] |= MARKED;
    }
    out.extend(["<", tag, ">"]);
    let classes = &classes;
    Line { classes, ..*line }.write(out);
    out.extend(["</", tag, ">"]);
}

/// The bytes that differ between two forms of a line.
struct Edit {
    removed: Vec<Range<usize>>,
    added: Vec<Range<usize>>,
}

/// `None` for lines so unlike that marks would only be noise.
fn edit(old: &str, new: &str) -> Option<Edit> {
    let (old_code, new_code) = (old.trim(), new.trim());
    let [before, after] =
        [old_code, new_code].map(|code| words(code.as_bytes()).take(WORDS + 1).collect::<Vec<_>>());
    if [&before, &after]
        .iter()
        .any(|words| !(1..=WORDS).contains(&words.len()))
    {
        return None;
    }
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    let mut at = [old, new].map(|line| line.len() - line.trim_start().len());
    let mut changed = 0;
    for step in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (tag, from, to) = step.as_tag_tuple();
        let sides = [(&before[from], &mut removed), (&after[to], &mut added)];
        for ((words, marks), at) in sides.into_iter().zip(&mut at) {
            let length: usize = words.iter().map(|word| word.len()).sum();
            if tag != DiffTag::Equal && length > 0 {
                mark(marks, *at..*at + length);
                changed += length;
            }
            *at += length;
        }
    }
    let percent_changed = changed * 100 / (old_code.len() + new_code.len());
    // A line that only grew or shrank in one place is the same line, by however much.
    let is_extended = removed.len() + added.len() == 1 && old_code.len().min(new_code.len()) >= 8;
    (percent_changed <= 50 || is_extended).then_some(Edit { removed, added })
}

/// Marks that only a space or a comma parts read better as one.
fn mark(marks: &mut Vec<Range<usize>>, range: Range<usize>) {
    match marks.last_mut() {
        Some(last) if range.start - last.end <= 1 => last.end = range.end,
        _ => marks.push(range),
    }
}

//! Compares files by what they say, not by how an editor saved them.

use std::collections::HashMap;

use encoding_rs::Encoding;

use crate::patch::lines;
use crate::tree::Blob;

/// A text as UTF-8 without a BOM, every line ending in LF. Anything else stays as it is.
pub fn plain(file: &Blob) -> Blob {
    let text = match Encoding::for_bom(file.bytes()) {
        Some((encoding, _)) => match encoding.decode_with_bom_removal(file.bytes()) {
            (text, false) => Blob::new(text.into_owned()),
            (_, true) => file.clone(),
        },
        None => file.clone(),
    };
    if text.is_binary() {
        return file.clone();
    }
    let mut plain = Vec::with_capacity(text.bytes().len() + 1);
    for line in lines::split(text.bytes()) {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        plain.extend(line.strip_suffix(b"\r").unwrap_or(line));
        plain.push(b'\n');
    }
    Blob::new(plain)
}

pub struct Likeness {
    /// Zero for equal files, and otherwise one more than the lines that only one of them has.
    pub distance: usize,
    shared: usize,
}

impl Likeness {
    /// Whether at least half of their lines are in both.
    pub fn is_alike(&self) -> bool {
        self.shared > 0 && self.shared * 2 + 1 >= self.distance
    }
}

/// A file's lines, without their order or indentation, so that a comparison takes linear time.
pub struct Lines<'a> {
    whole: &'a Blob,
    counts: HashMap<&'a [u8], usize>,
    pub count: usize,
}

fn written(file: &Blob) -> impl Iterator<Item = &[u8]> {
    let lines = lines::split(file.bytes()).map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty())
}

impl<'a> Lines<'a> {
    pub fn of(whole: &'a Blob) -> Self {
        let mut counts = HashMap::new();
        written(whole).for_each(|line| *counts.entry(line).or_default() += 1);
        Self {
            whole,
            count: counts.values().sum(),
            counts,
        }
    }

    pub fn compare(&self, other: &Blob) -> Likeness {
        let theirs = Lines::of(other);
        let in_both =
            |(line, count): (&&[u8], &usize)| *count.min(self.counts.get(*line).unwrap_or(&0));
        let shared: usize = theirs.counts.iter().map(in_both).sum();
        Likeness {
            distance: usize::from(self.whole != other) + self.count + theirs.count - 2 * shared,
            shared,
        }
    }
}

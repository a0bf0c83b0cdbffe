//! One file's change, handed out in pieces.
//!
//! Each piece is a diff against the file as the learner has it after the pieces before, so typing
//! them in order gives the lesson's file.

use std::ops::Range;

use serde::Serialize;

use crate::patch::lines::{self, Kind, Row};

pub struct Script<'a> {
    rows: Vec<Row<'a>>,
    /// For each row, how many lines of the new file come before it.
    positions: Vec<usize>,
    shown: Vec<bool>,
}

#[derive(Serialize)]
pub struct Hunk {
    /// Where its first line is in the learner's file.
    line: usize,
    /// The first line of the function or the like that all of it is in.
    inside: Option<String>,
    text: String,
    /// The new lines as plain code, if all it does is add them at the end of the file.
    appended: Option<String>,
    /// Whether an empty line goes before those.
    after_blank: bool,
}

#[derive(Default)]
pub struct Piece {
    pub hunks: Vec<Hunk>,
    /// The whole file as it now stands, where little or nothing was there before.
    pub content: Option<String>,
    /// Whether its last line lacks a newline.
    pub unterminated: bool,
}

impl<'a> Script<'a> {
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        let rows = lines::rows(old, new);
        let positions = rows.iter().scan(0, |count, row| {
            Some(std::mem::replace(
                count,
                *count + usize::from(row.kind != Kind::Removed),
            ))
        });
        Self {
            positions: positions.collect(),
            shown: rows.iter().map(|row| row.kind == Kind::Same).collect(),
            rows,
        }
    }

    pub fn is_done(&self) -> bool {
        self.shown.iter().all(|shown| *shown)
    }

    /// The size of the lines still to be shown.
    pub fn remaining_bytes(&self) -> usize {
        self.rows
            .iter()
            .zip(&self.shown)
            .filter(|(_, shown)| !**shown)
            .map(|(row, _)| row.text.len())
            .sum()
    }

    /// Takes the changes not yet shown in these lines of the new file.
    pub fn take(&mut self, lines: &Range<usize>) -> Piece {
        let chosen = self.choose(lines);
        let as_seen = |(index, row): (usize, &Row<'a>)| match row.kind {
            _ if chosen[index] => Some(*row),
            _ => self.is_there(index).then_some(Row {
                kind: Kind::Same,
                text: row.text,
            }),
        };
        let view: Vec<Row> = self.rows.iter().enumerate().filter_map(as_seen).collect();
        self.shown
            .iter_mut()
            .zip(chosen)
            .for_each(|(shown, chosen)| *shown |= chosen);
        let kept = view.iter().filter(|row| row.kind == Kind::Same).count();
        let removed = view.iter().filter(|row| row.kind == Kind::Removed).count();
        let present = view.iter().filter(|row| row.kind != Kind::Removed);
        let is_rewrite = kept == 0 || (self.is_done() && removed > kept);
        Piece {
            hunks: lines::hunks(&view)
                .iter()
                .map(|found| hunk(found, view.len() - removed))
                .collect(),
            content: (is_rewrite && view.len() > removed).then(|| plain(present)),
            unterminated: view
                .iter()
                .any(|row| row.kind == Kind::Added && !row.text.ends_with(b"\n")),
        }
    }

    /// Whether the row is in the learner's file now.
    fn is_there(&self, index: usize) -> bool {
        self.shown[index] != (self.rows[index].kind == Kind::Removed)
    }

    fn choose(&self, lines: &Range<usize>) -> Vec<bool> {
        let mut chosen = vec![false; self.rows.len()];
        let mut next_is_chosen = false;
        for (index, row) in self.rows.iter().enumerate().rev() {
            let position = self.positions[index];
            // A removal goes with the line that replaces it, or else with the lines around it.
            let fits = match row.kind {
                Kind::Removed => {
                    next_is_chosen
                        || (position < lines.end
                            && (position > lines.start || position == 0 && lines.start == 0))
                }
                _ => lines.contains(&position),
            };
            chosen[index] = fits && !self.shown[index];
            next_is_chosen = chosen[index];
        }
        // The blank lines that set a new block apart come with it.
        let is_blank = |index: &usize| {
            let row = &self.rows[*index];
            row.kind == Kind::Added && !self.shown[*index] && row.text.trim_ascii().is_empty()
        };
        if let Some((first, last)) = chosen
            .iter()
            .position(|c| *c)
            .zip(chosen.iter().rposition(|c| *c))
        {
            let after = last + 1..self.rows.len();
            let is_followed = after.clone().any(|index| self.is_there(index))
                || after.clone().all(|index| is_blank(&index));
            let below = after.take_while(is_blank).filter(|_| is_followed);
            let is_preceded = (0..first).any(|index| self.is_there(index))
                || (0..first).all(|index| is_blank(&index));
            let above = (0..first)
                .rev()
                .take_while(is_blank)
                .filter(|_| is_preceded);
            above.chain(below).for_each(|index| chosen[index] = true);
        }
        chosen
    }
}

/// `length` is that of the file after the piece.
fn hunk(hunk: &lines::Hunk, length: usize) -> Hunk {
    let marked = |row: &Row| format!("{}{}\n", char::from(row.kind.mark()), display(row.text));
    let first = hunk
        .rows
        .iter()
        .position(|row| row.kind != Kind::Same)
        .unwrap_or(0);
    let last = hunk
        .rows
        .iter()
        .rposition(|row| row.kind != Kind::Same)
        .unwrap_or(0);
    let (above, changed) = (&hunk.rows[..first], &hunk.rows[first..=last]);
    let heading = above
        .iter()
        .rev()
        .find_map(|row| lines::heading(row.text))
        .or(hunk.heading);
    let opener = heading.filter(|line| line.last().is_some_and(|last| b"{([:".contains(last)));
    let heading = opener.map(|line| display(line).trim_end_matches([' ', '{', '(']).to_owned());
    let is_indented = changed
        .iter()
        .all(|row| row.text[..].first().is_none_or(u8::is_ascii_whitespace));
    let appends =
        hunk.new.end == length && hunk.rows[first..].iter().all(|row| row.kind == Kind::Added);
    let after_blank = changed.len() > 1 && display(changed[0].text).is_empty();
    Hunk {
        line: hunk.new.start + 1,
        inside: heading.filter(|heading| is_indented && heading.len() <= 80),
        text: hunk.rows.iter().map(marked).collect(),
        appended: appends.then(|| plain(changed.iter().skip(after_blank.into()))),
        after_blank,
    }
}

fn plain<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> String {
    rows.map(|row| display(row.text) + "\n").collect()
}

/// A line without its ending. Markdown would take a CR for one too.
pub fn display(line: &[u8]) -> String {
    String::from_utf8_lossy(line)
        .trim_end_matches(['\r', '\n'])
        .replace('\r', "␍")
}

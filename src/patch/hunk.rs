//! Text hunks, read strictly by the counts in their headers.

use std::ops::Range;

use super::lines::{Kind, Row};
use super::parse::REMAKE;
use super::source::{Cursor, Line};
use crate::diagnostic::{Error, Result};

pub struct Hunk<'a> {
    pub at: Range<usize>,
    /// How many lines of the old file come before it.
    pub start: usize,
    /// The text after the second `@@`: usually the enclosing function.
    pub heading: &'a [u8],
    /// Each with its place in the patch.
    pub rows: Vec<(Row<'a>, Range<usize>)>,
}

impl<'a> Hunk<'a> {
    pub fn old_rows(&self) -> impl Iterator<Item = &(Row<'a>, Range<usize>)> {
        self.rows.iter().filter(|(row, _)| row.kind != Kind::Added)
    }

    /// Whether it has no old lines, and whether it has no new ones.
    pub fn empty_sides(&self) -> (bool, bool) {
        let all = |kind| self.rows.iter().all(|(row, _)| row.kind == kind);
        (all(Kind::Added), all(Kind::Removed))
    }
}

/// Reads one or more hunks.
pub fn parse_all<'a>(lines: &mut Cursor<'a>, header: &Line) -> Result<Vec<Hunk<'a>>> {
    let mut hunks = Vec::new();
    loop {
        let mut ahead = lines.clone();
        match ahead.find(|line| !line.is_blank()) {
            Some(line) if line.starts("@@") => {
                *lines = ahead;
                hunks.push(parse(lines, &line)?);
            }
            _ if hunks.is_empty() => {
                return Err(lines
                    .error(header, "no hunk follows this header")
                    .help(REMAKE));
            }
            _ => return Ok(hunks),
        }
    }
}

fn parse<'a>(lines: &mut Cursor<'a>, header: &Line<'a>) -> Result<Hunk<'a>> {
    let Some((start, mut old, mut new, heading)) = parse_header(header.text) else {
        return Err(lines
            .error(header, "cannot read this hunk header")
            .help("it should look like `@@ -12,7 +12,8 @@`"));
    };
    let mut rows: Vec<(Row, Range<usize>)> = Vec::new();
    while old > 0 || new > 0 {
        let line = match lines.next() {
            Some(line) => line,
            // An editor trimmed blank context off the end; applying checks that it is blank.
            None if old == new && old <= 3 => Line {
                full: b"\n",
                ..header.clone()
            },
            None => {
                return Err(miscount(
                    lines,
                    header,
                    header,
                    "the patch ends before this hunk does",
                ));
            }
        };
        let (kind, text) = match line.full {
            [b' ', text @ ..] => (Kind::Same, text),
            [b'-', text @ ..] => (Kind::Removed, text),
            [b'+', text @ ..] => (Kind::Added, text),
            // An editor stripped the space from a blank context line.
            b"\n" | b"\r\n" => (Kind::Same, line.full),
            _ => {
                let message =
                    "this line is inside a hunk but does not start with a space, `+` or `-`";
                return Err(miscount(lines, header, &line, message));
            }
        };
        let (takes_old, takes_new) = (kind != Kind::Added, kind != Kind::Removed);
        if (takes_old && old == 0) || (takes_new && new == 0) {
            return Err(miscount(
                lines,
                header,
                &line,
                "this hunk has more lines than its header says",
            ));
        }
        old -= usize::from(takes_old);
        new -= usize::from(takes_new);
        let unterminated = lines.next_if(|line| line.starts("\\")).is_some();
        let text = &text[..text.len() - usize::from(unterminated)];
        rows.push((Row { kind, text }, line.at));
    }
    Ok(Hunk {
        at: header.at.clone(),
        start,
        heading,
        rows,
    })
}

/// The lines before the hunk, its old and new counts, and its heading.
fn parse_header(text: &[u8]) -> Option<(usize, usize, usize, &[u8])> {
    let text = text.strip_prefix(b"@@ -")?;
    let end = memchr::memmem::find(text, b" @@")?;
    let (old, new) = str::from_utf8(&text[..end]).ok()?.split_once(" +")?;
    let range = |range: &str| {
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        Some((
            first.parse::<u32>().ok()? as usize,
            count.parse::<u32>().ok()? as usize,
        ))
    };
    let ((first, old), (_, new)) = (range(old)?, range(new)?);
    // An empty range names the line before it.
    let start = first.checked_sub(usize::from(old > 0))?;
    Some((start, old, new, text[end + 3..].trim_ascii()))
}

fn miscount(lines: &Cursor, header: &Line, line: &Line, message: &str) -> Error {
    let mut error = lines.error(line, message);
    if line.at != header.at {
        error = error.at(lines.source.span(&header.at).label("the hunk starts here"));
    }
    error.help(
        "make the header's counts match: the first is of the ` ` and `-` lines, \
         the second of the ` ` and `+` lines",
    )
}

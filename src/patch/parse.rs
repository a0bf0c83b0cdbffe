//! Splits a patch into commits and sections, accounting for every line after the first header.

use super::source::{Cursor, Line, Source};
use super::{Section, header};
use crate::diagnostic::{Error, Result};
use crate::limits;

pub const REMAKE: &str = "make the patch again with `git diff --binary`";

/// The sections of each commit: one for a plain diff, one per message for `format-patch` mail.
pub fn commits<'a>(source: &'a Source<'a>) -> Result<Vec<Vec<Section<'a>>>> {
    let mut lines = source.cursor();
    let mut commits = Vec::new();
    while let Some(first) = lines.peek() {
        let is_mail = starts_mail(&first);
        let had_text = skip_preamble(&mut lines, is_mail)?;
        let mut sections = Vec::new();
        while let Some(line) = lines.peek().filter(|line| !starts_mail(line)) {
            if starts_section(&lines) {
                sections.push(header::section(&mut lines)?);
                limits::FILES.check(sections.len() as u64, "the number of files in the patch")?;
            } else if is_mail && is_signature(&lines) {
                skip_signature(&mut lines)?;
            } else if line.is_blank() || is_diff_command(&lines) {
                lines.next();
            } else {
                return Err(stray(&lines, &line));
            }
        }
        if sections.is_empty() && had_text && !is_mail {
            return Err(not_a_patch(&lines, &first));
        }
        commits.push(sections);
    }
    Ok(commits)
}

fn starts_mail(line: &Line) -> bool {
    line.starts("From ")
        && line
            .text
            .trim_ascii_end()
            .ends_with(b" Mon Sep 17 00:00:00 2001")
}

fn starts_section(lines: &Cursor) -> bool {
    let mut ahead = lines.clone();
    let mut next_starts = |prefix| ahead.next().is_some_and(|line| line.starts(prefix));
    lines.peek().is_some_and(|line| line.starts("diff --git "))
        || (next_starts("--- ") && next_starts("+++ ") && next_starts("@@ -"))
}

/// `diff -r` repeats its command line before each file.
fn is_diff_command(lines: &Cursor) -> bool {
    let mut ahead = lines.clone();
    ahead.next().is_some_and(|line| line.starts("diff ")) && starts_section(&ahead)
}

/// Skips a commit message or a comment, and returns whether there was any.
fn skip_preamble(lines: &mut Cursor, is_mail: bool) -> Result<bool> {
    let mut had_text = is_mail && lines.next().is_some();
    while !starts_section(lines)
        && let Some(line) = lines.next_if(|line| !starts_mail(line))
    {
        // These mean that a change is described here which nothing would apply.
        let bodies = ["@@ -", "diff --cc ", "GIT binary patch"];
        let headers = [
            "Only in ",
            "Binary files ",
            "+++ ",
            "rename from ",
            "old mode ",
            "new file mode ",
            "deleted file mode ",
        ];
        let among = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts(prefix));
        if among(&bodies) || (!is_mail && among(&headers)) {
            return Err(stray(lines, &line));
        }
        had_text |= !line.is_blank();
    }
    Ok(had_text)
}

fn is_signature(lines: &Cursor) -> bool {
    lines
        .peek()
        .is_some_and(|line| line.text.trim_ascii_end() == b"--" || line.starts("base-commit: "))
}

fn skip_signature(lines: &mut Cursor) -> Result<()> {
    while !starts_section(lines)
        && let Some(line) = lines.next_if(|line| !starts_mail(line))
    {
        let is_diff = ["+", "-", "@@"].iter().any(|prefix| line.starts(prefix));
        if is_diff && line.text.trim_ascii_end() != b"--" {
            return Err(stray(lines, &line));
        }
    }
    Ok(())
}

fn stray(lines: &Cursor, line: &Line) -> Error {
    let (message, hint) = if line.starts("Binary files ") {
        (
            "the patch names a binary file but does not hold its content",
            REMAKE,
        )
    } else if line.starts("Only in ") {
        (
            "the patch names a file but does not hold its content",
            "make it with `diff -ruN`",
        )
    } else if line.starts("@@") || line.starts("+++ ") || line.starts("diff --cc ") {
        ("this line has no usable file header above it", REMAKE)
    } else if line.starts("+") || line.starts("-") || line.starts(" ") {
        (
            "this line is past the end of its hunk",
            "correct the line counts in the `@@` header above it, or take the line out",
        )
    } else {
        (
            "this line is not part of a hunk or a header",
            "take it out; comments may stand only before the first header",
        )
    };
    lines.error(line, message).help(hint)
}

fn not_a_patch(lines: &Cursor, first: &Line) -> Error {
    let error = lines.error(
        first,
        "this is not a patch: it has no `diff --git` or `---` header",
    );
    if first.text.contains(&0) {
        error.help("it looks like UTF-16 without a byte order mark; save it as UTF-8")
    } else if first.text.contains(&0x1b) {
        error.help("it holds terminal colours; make it with `git diff --binary --no-color`")
    } else {
        error
            .help(REMAKE)
            .help("a lesson that changes no code needs no changes.patch")
    }
}

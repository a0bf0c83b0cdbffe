//! The lines that say which file a section is about, and what happens to it.

use super::parse::REMAKE;
use super::source::{Cursor, Line};
use super::{Action, Body, Section, binary, hunk, names};
use crate::diagnostic::Result;
use crate::tree::RelPath;

/// Reads the section that starts at the cursor.
pub fn section<'a>(lines: &mut Cursor<'a>) -> Result<Section<'a>> {
    match lines.next_if(|line| line.starts("diff --git ")) {
        Some(first) => git(lines, &first),
        None => plain(lines),
    }
}

/// What the lines after `diff --git` say.
#[derive(Default)]
struct Extended<'a> {
    action: Option<Action>,
    target: Option<RelPath>,
    executable: Option<bool>,
    object_ids: Option<&'a [u8]>,
}

fn extended<'a>(lines: &mut Cursor<'a>) -> Result<Extended<'a>> {
    let mut found = Extended::default();
    while let Some(line) = lines.peek() {
        let named = |field| path(lines, &line, names::unquote(field).as_deref());
        let mut action = None;
        if let Some(mode) = line.after("new file mode ") {
            found.executable = Some(is_executable(lines, &line, mode)?);
            action = Some(Action::Create);
        } else if let Some(mode) = line.after("deleted file mode ") {
            is_executable(lines, &line, mode)?;
            action = Some(Action::Delete);
        } else if let Some(mode) = line.after("new mode ") {
            found.executable = Some(is_executable(lines, &line, mode)?);
        } else if let Some(mode) = line.after("old mode ") {
            is_executable(lines, &line, mode)?;
        } else if let Some(name) = line.after("rename from ") {
            action = Some(Action::Rename(named(name)?));
        } else if let Some(name) = line.after("copy from ") {
            action = Some(Action::Copy(named(name)?));
        } else if let Some(name) = line.after("rename to ").or(line.after("copy to ")) {
            found.target = Some(named(name)?);
        } else if let Some(index) = line.after("index ") {
            let mut fields = index.split(|byte| *byte == b' ');
            found.object_ids = fields.next();
            fields
                .next()
                .map(|mode| is_executable(lines, &line, mode))
                .transpose()?;
        } else if !line.starts("similarity index ") && !line.starts("dissimilarity index ") {
            break;
        }
        if action.is_some() && std::mem::replace(&mut found.action, action).is_some() {
            return Err(lines
                .error(&line, "this line contradicts one above it")
                .help(REMAKE));
        }
        lines.next();
    }
    Ok(found)
}

fn git<'a>(lines: &mut Cursor<'a>, first: &Line<'a>) -> Result<Section<'a>> {
    let found = extended(lines)?;
    let mut action = found.action.unwrap_or(Action::Modify);
    let moves = matches!(action, Action::Rename(_) | Action::Copy(_));
    let path = match found.target {
        Some(target) if moves => target,
        None if !moves => {
            let name = first.after("diff --git ").and_then(names::from_git_header);
            path(lines, first, name.as_deref())?
        }
        _ => {
            return Err(lines
                .error(first, "a rename or copy needs `from` and `to` lines")
                .help(REMAKE));
        }
    };
    let body = if let Some(start) = lines.next_if(|line| line.starts("GIT binary patch")) {
        Body::Binary(binary::parse(lines, &start, found.object_ids)?)
    } else if lines.peek().is_some_and(|line| line.starts("--- ")) {
        let (old, new) = (side(lines, "--- ", first)?, side(lines, "+++ ", first)?);
        match (&action, &old.name, &new.name) {
            (Action::Modify, None, _) => action = Action::Create,
            (Action::Modify, _, None) => action = Action::Delete,
            _ => {}
        }
        let old_path = match &action {
            Action::Create => None,
            Action::Rename(from) | Action::Copy(from) => Some(from),
            _ => Some(&path),
        };
        old.confirm(lines, old_path)?;
        new.confirm(lines, (action != Action::Delete).then_some(&path))?;
        Body::Text(hunk::parse_all(lines, &new.line)?)
    } else {
        let says_nothing = action == Action::Modify && found.executable.is_none();
        let explained = lines
            .peek()
            .is_some_and(|line| line.starts("Binary files "));
        // Git's id for empty content, with SHA-1 and with SHA-256.
        let is_empty = |ids: &[u8]| {
            [&b"..e69de"[..], b"..473a0"]
                .iter()
                .any(|id| memchr::memmem::find(ids, id).is_some())
        };
        let lost_content =
            action != Action::Delete && found.object_ids.is_some_and(|ids| !is_empty(ids));
        if (says_nothing || lost_content) && !explained {
            return Err(lines
                .error(
                    first,
                    format!("the changes to {path} are missing after this header"),
                )
                .help(REMAKE));
        }
        Body::Text(Vec::new())
    };
    Ok(Section {
        at: first.at.clone(),
        action,
        path,
        executable: found.executable,
        body,
    })
}

/// A section of `diff -u`, which has only the two names to go by.
fn plain<'a>(lines: &mut Cursor<'a>) -> Result<Section<'a>> {
    let first = lines.peek().expect("the caller saw a header");
    let (old, new) = (side(lines, "--- ", &first)?, side(lines, "+++ ", &first)?);
    let hunks = hunk::parse_all(lines, &new.line)?;
    let (old_is_empty, new_is_empty) = hunks[0].empty_sides();
    let action = if old.name.is_none() || (old.is_epoch && old_is_empty) {
        Action::Create
    } else if new.name.is_none() || (new.is_epoch && new_is_empty) {
        Action::Delete
    } else {
        Action::Modify
    };
    fn top(name: &[u8]) -> Option<&[u8]> {
        Some(&name[..memchr::memchr(b'/', name)?])
    }
    let name = match (old.name.as_deref(), new.name.as_deref()) {
        // `diff -u src/a.rs.orig src/a.rs` has no prefixes; `diff -ru old new` has.
        (Some(old), Some(new)) if top(old) == top(new) => Some(new),
        (Some(_), Some(new)) => Some(names::strip_prefix(new)),
        (Some(name), None) | (None, Some(name)) => match top(name) {
            None | Some(b"" | b"a" | b"b") => Some(names::strip_prefix(name)),
            Some(_) => {
                return Err(lines
                    .error(
                        &new.line,
                        "cannot tell whether the first folder is part of the file's path",
                    )
                    .help("put `b/` (`a/` for a deletion) before the path inside the lesson"));
            }
        },
        (None, None) => None,
    };
    Ok(Section {
        at: first.at,
        action,
        path: path(lines, &new.line, name)?,
        executable: None,
        body: Body::Text(hunks),
    })
}

/// A `---` or `+++` line.
struct Side<'a> {
    line: Line<'a>,
    /// `None` for `/dev/null`.
    name: Option<Vec<u8>>,
    /// `diff -N` dates an absent file 1970, in local time.
    is_epoch: bool,
}

fn side<'a>(lines: &mut Cursor<'a>, prefix: &str, first: &Line) -> Result<Side<'a>> {
    let Some(line) = lines.next_if(|line| line.starts(prefix)) else {
        return Err(lines
            .error(first, format!("this file's `{prefix}` line is missing"))
            .help(REMAKE));
    };
    let mut fields = line.text[prefix.len()..].splitn(2, |byte| *byte == b'\t');
    let Some(name) = fields.next().and_then(names::unquote) else {
        return Err(lines
            .error(&line, "cannot read the file name here")
            .help(REMAKE));
    };
    let date = fields.next().unwrap_or_default();
    Ok(Side {
        line,
        name: (name != b"/dev/null").then_some(name),
        is_epoch: date.starts_with(b"1970-01-01") || date.starts_with(b"1969-12-31"),
    })
}

impl Side<'_> {
    fn confirm(&self, lines: &Cursor, expected: Option<&RelPath>) -> Result<()> {
        let expected = expected.map(|path| path.as_bytes());
        let name = self.name.as_deref();
        if name == expected || name.map(names::strip_prefix) == expected {
            return Ok(());
        }
        Err(lines
            .error(&self.line, "this name disagrees with the header above it")
            .help(REMAKE))
    }
}

fn path(lines: &Cursor, line: &Line, name: Option<&[u8]>) -> Result<RelPath> {
    let unreadable = || {
        lines
            .error(line, "cannot tell which file this line names")
            .help(REMAKE)
    };
    RelPath::from_bytes(name.ok_or_else(unreadable)?).map_err(|error| {
        lines
            .locate(line, error)
            .help("a patch may only touch files inside the lesson's own folder")
    })
}

fn is_executable(lines: &Cursor, line: &Line, mode: &[u8]) -> Result<bool> {
    let (message, hint) = match mode.trim_ascii() {
        b"100644" | b"100664" => return Ok(false),
        b"100755" => return Ok(true),
        b"120000" => (
            "a lesson cannot hold a symbolic link",
            "put a copy of the file in its place",
        ),
        b"160000" => (
            "a lesson cannot hold a submodule",
            "put a copy of its files in its place",
        ),
        _ => ("unknown file mode", "use 100644, or 100755 for a program"),
    };
    Err(lines.error(line, message).help(hint))
}

//! Writes the difference between two trees as git would.

use std::ops::Range;

use super::changes::{Change, changes};
use super::{binary, lines, names};
use crate::tree::{File, RelPath, Tree};

/// A patch that turns `old` into `new`; empty if they are equal.
pub fn write(old: &Tree, new: &Tree) -> Vec<u8> {
    write_all(old, new, true)
}

/// The same with one line in place of each binary file's data.
pub fn write_for_reading(old: &Tree, new: &Tree) -> Vec<u8> {
    write_all(old, new, false)
}

fn write_all(old: &Tree, new: &Tree, with_binary: bool) -> Vec<u8> {
    let mut out = Vec::new();
    for change in changes(old, new) {
        header(&mut out, &change);
        let (before, after) = change.contents();
        if before == after {
            continue;
        }
        if !change.files().any(|file| file.blob.is_binary()) {
            text(&mut out, &change);
        } else if with_binary {
            let id = |side: Option<(_, &File)>| {
                side.map_or_else(
                    || "0".repeat(40),
                    |(_, file)| binary::object_id(file.bytes()),
                )
            };
            out.extend(
                format!(
                    "index {}..{}\nGIT binary patch\n",
                    id(change.old),
                    id(change.new)
                )
                .bytes(),
            );
            binary::write_literal(&mut out, after);
        } else {
            let (old, new) = (side("a", change.old), side("b", change.new));
            out.extend(format!("Binary files {old} and {new} differ\n").bytes());
        }
    }
    out
}

fn side(prefix: &str, entry: Option<(&RelPath, &File)>) -> String {
    entry.map_or_else(
        || "/dev/null".into(),
        |(path, _)| names::quote(&format!("{prefix}/{path}")),
    )
}

fn header(out: &mut Vec<u8>, change: &Change) {
    let mode = |executable| if executable { "100755" } else { "100644" };
    let mut line = |line: String| out.extend(line.bytes().chain([b'\n']));
    let (old, new) = (change.old.or(change.new), change.new.or(change.old));
    line(format!("diff --git {} {}", side("a", old), side("b", new)));
    match (change.old, change.new) {
        (None, Some((_, file))) => line(format!("new file mode {}", mode(file.executable))),
        (Some((_, file)), None) => line(format!("deleted file mode {}", mode(file.executable))),
        _ => {}
    }
    if let Some(executable) = change.new_mode() {
        line(format!(
            "old mode {}\nnew mode {}",
            mode(!executable),
            mode(executable)
        ));
    }
    if let Some(from) = change.renamed_from() {
        line(format!(
            "rename from {}\nrename to {}",
            names::quote(from),
            names::quote(change.path())
        ));
    }
}

fn text(out: &mut Vec<u8>, change: &Change) {
    for (mark, name) in [
        ("---", side("a", change.old)),
        ("+++", side("b", change.new)),
    ] {
        // The tab tells other tools where a name with spaces ends.
        let end = if name.contains(' ') { "\t" } else { "" };
        out.extend(format!("{mark} {name}{end}\n").bytes());
    }
    let (before, after) = change.contents();
    for hunk in lines::hunks(&lines::rows(before, after)) {
        out.extend(format!("@@ -{} +{} @@", range(&hunk.old), range(&hunk.new)).bytes());
        if let Some(heading) = hunk.heading {
            let whole = heading[..heading.len().min(80)].utf8_chunks().next();
            out.push(b' ');
            out.extend(
                whole
                    .map_or("", |chunk| chunk.valid())
                    .trim_ascii_end()
                    .bytes(),
            );
        }
        out.push(b'\n');
        for row in hunk.rows {
            out.push(row.kind.mark());
            out.extend_from_slice(row.text);
            if !row.text.ends_with(b"\n") {
                out.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

fn range(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.end),
        count => format!("{},{count}", lines.start + 1),
    }
}

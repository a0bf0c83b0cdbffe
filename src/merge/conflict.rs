//! What the author must decide, how it is marked, and how to tell that it is decided.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Sides;
use crate::patch::lines;
use crate::tree::{RelPath, Tree};

/// What markers call each side. Every label starts with "lesson ".
pub type Labels = Sides<String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Conflict {
    pub path: RelPath,
    pub kind: Kind,
    /// The file that holds one of the two choices, where markers cannot.
    pub spare: Option<RelPath>,
    /// How many of the file's own lines look like markers, as a Markdown underline does.
    pub look_alikes: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    BothChanged,
    BothAdded,
    DeletedEarlier,
    DeletedLater,
    /// With the name that the change gave it.
    Renamed(RelPath),
    /// One side has a file where the other has a folder.
    Folder,
    /// Cargo could not write this lock; with what it said.
    Unresolvable(String),
}

impl Conflict {
    pub fn new(path: &RelPath, kind: Kind) -> Self {
        Self {
            path: path.clone(),
            kind,
            spare: None,
            look_alikes: 0,
        }
    }

    /// The marker or spare file that is still in `tree`.
    pub fn leftover<'a>(&'a self, tree: &Tree) -> Option<(&'a RelPath, Option<Range<usize>>)> {
        if let Some(spare) = &self.spare {
            return tree.contains(spare).then_some((spare, None));
        }
        let content = tree.get(&self.path)?.bytes();
        let marker = marker_in(content).or_else(|| markers(content).nth(self.look_alikes))?;
        Some((&self.path, Some(marker)))
    }
}

pub fn spare(path: &str) -> RelPath {
    RelPath::new(&format!("{path}.conflict")).unwrap_or_else(|_| RelPath::known("file.conflict"))
}

/// Every line that looks like a marker.
pub fn markers(content: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    lines::split(content).filter_map(move |line| {
        end += line.len();
        let word = line.trim_ascii_end().split(|byte| *byte == b' ').next()?;
        matches!(word, b"<<<<<<<" | b"|||||||" | b"=======" | b">>>>>>>")
            .then(|| end - line.len()..end)
    })
}

/// The first marker that can only be ours, because it names a lesson.
pub fn marker_in(content: &[u8]) -> Option<Range<usize>> {
    markers(content).find(|line| content[line.start + 7..].starts_with(b" lesson "))
}

/// Appends the sides between markers, and returns the number of marker lines.
pub fn mark(out: &mut Vec<u8>, sides: Sides<&[u8]>, labels: &Labels) -> usize {
    let is_crlf = [out, sides.ours, sides.theirs].map(|text: &[u8]| text.ends_with(b"\r\n"));
    let newline = if is_crlf.contains(&true) {
        "\r\n"
    } else {
        "\n"
    };
    let mut parts = vec![
        (format!("<<<<<<< {}", labels.ours), sides.ours),
        (format!("||||||| {}", labels.base), sides.base),
        ("=======".to_owned(), sides.theirs),
        (format!(">>>>>>> {}", labels.theirs), &[]),
    ];
    if sides.base.is_empty() {
        parts.remove(1);
    }
    for (marker, text) in &parts {
        if out.last().is_some_and(|last| *last != b'\n') {
            out.extend(newline.bytes());
        }
        out.extend(marker.bytes().chain(newline.bytes()));
        out.extend_from_slice(text);
    }
    parts.len()
}

//! One changed file, and how much of its change a page has told.

use std::ops::Range;

use serde::Serialize;

use super::script::{Hunk, Script};
use crate::markdown;
use crate::patch::Change;
use crate::tree::RelPath;

pub const WHOLE: Range<usize> = 0..usize::MAX;

const LOCK_FILES: [&str; 8] = [
    "Cargo.lock",
    "package-lock.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "go.sum",
    "uv.lock",
    "poetry.lock",
    "Gemfile.lock",
];
/// No one types in more than this; an unshown change that is larger gets one line.
const TYPABLE_BYTES: usize = 200_000;

/// How much of one file's change has been told.
pub struct Telling<'a> {
    pub change: Change<'a>,
    /// Whether its creation, deletion, new name or new mode has been.
    pub introduced: bool,
    /// `None` for what no one would type.
    script: Option<Script<'a>>,
}

/// What the template `diff.md` gets.
#[derive(Serialize, Default)]
pub struct DiffView {
    path: String,
    language: String,
    created: bool,
    pub deleted: bool,
    renamed_from: Option<String>,
    executable: Option<bool>,
    /// Why the content is not shown: `lock`, `file` or `folder`.
    pub copy: Option<&'static str>,
    count: usize,
    code: Option<String>,
    hunks: Vec<Hunk>,
    no_final_newline: bool,
}

impl DiffView {
    pub fn folder(path: &RelPath, count: usize) -> Self {
        Self {
            path: format!("{path}/"),
            copy: Some("folder"),
            count,
            ..Self::default()
        }
    }
}

impl<'a> Telling<'a> {
    pub fn new(change: Change<'a>) -> Self {
        let is_text = change.new.is_some() && change.files().all(|file| file.blob.text().is_some());
        let (old, new) = change.contents();
        let script = (is_text && !is_lock_file(change.path())).then(|| Script::new(old, new));
        Self {
            change,
            introduced: false,
            script,
        }
    }

    /// All that is left to tell. Data, generated files and huge changes get one line.
    pub fn rest(&mut self, is_source: bool) -> Option<DiffView> {
        if !self.introduced {
            self.script.take_if(|script| {
                !script.is_done() && (!is_source || script.remaining_bytes() > TYPABLE_BYTES)
            });
        }
        self.take(&WHOLE)
    }

    /// What is left to tell in these lines of the new file, if anything.
    pub fn take(&mut self, lines: &Range<usize>) -> Option<DiffView> {
        let Change { old, new } = self.change;
        let path = self.change.path();
        let piece = self
            .script
            .as_mut()
            .map(|script| script.take(lines))
            .unwrap_or_default();
        let mut view = DiffView {
            path: path.to_string(),
            language: language(path),
            no_final_newline: piece.unterminated,
            ..DiffView::default()
        };
        let has_news = !self.introduced && (*lines == WHOLE || self.script.is_none());
        if piece.hunks.is_empty() && !has_news {
            return None;
        }
        if !std::mem::replace(&mut self.introduced, true) {
            let (before, after) = self.change.contents();
            (view.created, view.deleted) = (old.is_none(), new.is_none());
            view.renamed_from = self.change.renamed_from().map(RelPath::to_string);
            view.executable = self.change.new_mode().or(new
                .filter(|(_, file)| view.created && file.executable)
                .map(|_| true));
            let is_copied = self.script.is_none() && !view.deleted && before != after;
            view.copy = is_copied.then(|| if is_lock_file(path) { "lock" } else { "file" });
        }
        match piece.content.filter(|_| !piece.hunks.is_empty()) {
            Some(code) => view.code = Some(code),
            None => view.hunks = piece.hunks,
        }
        Some(view)
    }

    /// Notes that the whole new file was quoted.
    pub fn quoted(&mut self) {
        let Some(script) = &mut self.script else {
            return;
        };
        script.take(&WHOLE);
        // A quotation shows no new name or mode, so those are still to be told.
        self.introduced |= self.change.renamed_from().is_none() && self.change.new_mode().is_none();
    }
}

pub fn is_lock_file(path: &RelPath) -> bool {
    LOCK_FILES.contains(&path.name())
}

/// The word that tells a Markdown viewer how to colour a file.
pub fn language(path: &RelPath) -> String {
    match path.extension().as_str() {
        "rs" => "rust".into(),
        "jsonl" => "json".into(),
        "md" => "markdown".into(),
        "py" => "python".into(),
        "mjs" | "cjs" => "js".into(),
        "" | "txt" | "diff" => "text".into(),
        other => markdown::url(other),
    }
}

//! Puts right the line numbers that a hand edit has made wrong.

use std::path::PathBuf;

use crate::course::{Course, label, layout};
use crate::diagnostic::Result;
use crate::patch::{self, Move};
use crate::transaction::{Change, Record, Transaction, rewrite};
use crate::tree::Tree;

pub struct Refreshed {
    /// With the patch that each is in.
    pub moves: Vec<(String, Move)>,
    pub kept: Option<PathBuf>,
}

pub fn refresh(transaction: &Transaction) -> Result<Refreshed> {
    let old = transaction.files()?;
    let (mut files, mut state, mut all) = (old.clone(), Tree::default(), Vec::new());
    for (folder, number) in layout::lesson_folders(&old)?.iter().zip(1..) {
        let name = format!("{}/{}", folder.dir, layout::PATCH);
        let Some(saved) = old.get(&name) else {
            continue;
        };
        let (next, moves) = patch::reanchor(&name, saved.bytes(), &state)
            .map_err(|error| error.within(label(number, &folder.slug)))?;
        if !moves.is_empty()
            && let Some(patch) = rewrite::patch_for(&name, saved.bytes(), (&state, &next))?
        {
            rewrite::set_patch(&mut files, &folder.dir, patch);
        }
        all.extend(moves.into_iter().map(|moved| (name.clone(), moved)));
        state = next;
    }
    let mut record = Record::new("the refresh", &old, &files);
    record.is_repair = true;
    Course::parse(&transaction.root, files)?;
    let kept = transaction.commit(Change {
        course: Some(record),
        ..Change::default()
    })?;
    Ok(Refreshed { moves: all, kept })
}

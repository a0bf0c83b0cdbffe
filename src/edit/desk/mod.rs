//! `work/` and its session, under the course's lock.

mod commands;
mod save;

use std::path::{Path, PathBuf};

use super::session::Session;
use super::work::{self, Scan};
use super::{Outcome, Status};
use crate::course::layout::WORK;
use crate::diagnostic::{Error, Result};
use crate::merge::Kind;
use crate::transaction::{Change, Difference, Transaction, pack};
use crate::tree::{File, RelPath, Tree};

pub struct Desk {
    transaction: Transaction,
    session: Option<Session>,
    /// `None` when no lesson is open, and so nothing in `work/` is known.
    scan: Option<Scan>,
}

impl Desk {
    pub fn new(transaction: Transaction) -> Result<Self> {
        let session = Session::load(&transaction)?;
        let scan = session
            .as_ref()
            .map(|session| Scan::read(&transaction, &session.open));
        Ok(Self {
            scan: scan.transpose()?,
            session,
            transaction,
        })
    }

    pub fn status(&self) -> Option<Status> {
        let (session, scan) = self.session.as_ref().zip(self.scan.as_ref())?;
        let open = &session.open;
        let mut conflicts = open.conflicts.clone();
        conflicts.retain(|conflict| {
            matches!(conflict.kind, Kind::Unresolvable(_))
                || conflict.leftover(&scan.files).is_some()
        });
        Some(Status {
            subject: session.subject.clone(),
            open: open.label.clone(),
            is_pending: session.is_pending(),
            edited: open.edits(scan),
            conflicts,
            ignored: scan.ignored.clone(),
            left: scan.left.paths().cloned().collect(),
            links: scan.links.clone(),
            trees: (open.files(), scan.files.clone()),
        })
    }

    /// The edit in progress, if putting something else in `work/` would lose any of it.
    fn unsaved(&self) -> Option<Status> {
        (self.status()).filter(|status| {
            status.is_pending || !status.edited.is_empty() || !status.links.is_empty()
        })
    }

    fn check_free(&self) -> Result<()> {
        self.unsaved().map_or(Ok(()), |status| {
            Err(Error::new(format!("{} is not saved yet", status.subject))
                .help("`lessonsmith status` shows it, `lessonsmith save` finishes it, and `lessonsmith abort` gives it up"))
        })
    }

    /// Commits `change`, and with it makes `work/` hold the open lesson of `session`, or nothing.
    ///
    /// Only the files that differ are written. They get a new mtime and the others keep theirs, so
    /// cargo rebuilds just what it must in the `target/` that stays.
    fn finish(
        &self,
        mut change: Change,
        mut session: Option<Session>,
        outcome: Outcome,
    ) -> Result<Outcome> {
        let root = &self.transaction.root;
        let wanted = session
            .as_ref()
            .map(|session| session.open.files())
            .unwrap_or_default();
        let (mut found, mut entries) = (Tree::default(), Vec::new());
        match &self.scan {
            Some(scan) => {
                let is_same = |a: &Session, b: &Session| a.open.slug == b.open.slug;
                let stays = session
                    .as_ref()
                    .zip(self.session.as_ref())
                    .is_some_and(|(a, b)| is_same(a, b));
                found = scan.left.clone();
                found.retain(|path, _| !stays || wanted.contains(path));
                found.extend(scan.files.clone());
                entries.extend(scan.links.iter().cloned());
                entries.extend(scan.ignored.iter().filter(|_| session.is_some()).cloned());
            }
            None if session.is_some() => entries = work::entries(root),
            None => {}
        }
        change.work = Difference::between(&in_work(&found), &in_work(&wanted));
        let strays = work::strays(root, &entries, &wanted).into_iter();
        change
            .aside
            .extend(strays.map(|path| RelPath::known(WORK).join(&path)));
        let stored = session
            .as_mut()
            .map(|session| File::new(pack::write(session)));
        change.state.push((Session::path(), stored));
        Ok(Outcome {
            is_written: change
                .course
                .as_ref()
                .is_some_and(|record| !record.is_empty()),
            kept: self.transaction.commit(change)?,
            open: session.as_ref().map(|session| session.open.label.clone()),
            conflicts: session
                .map(|session| session.open.conflicts)
                .unwrap_or_default(),
            ..outcome
        })
    }
}

/// The edit that waits in `work/`, which a check of the course would not cover.
pub fn unsaved(root: &Path) -> Option<String> {
    let transaction =
        (Session::path().under(root).exists()).then(|| Transaction::begin(root, || ()))?;
    Some(transaction.and_then(Desk::new).ok()?.unsaved()?.subject)
}

fn in_work(files: &Tree) -> Tree {
    let mut tree = Tree::default();
    tree.graft(&RelPath::known(WORK), files);
    tree
}

/// Gives up the edit in progress and empties `work/`. Returns what that edit was, and where a
/// copy of it is. This works even when the course, the session or `work/` cannot be read.
pub fn abort(transaction: Transaction) -> Result<(String, Option<PathBuf>)> {
    let session = Session::load(&transaction);
    if matches!(session, Ok(None)) {
        return Err(Error::new("there is no edit to abort")
            .help("`lessonsmith undo` takes back one that was saved"));
    }
    let session = session.ok().flatten();
    let scan = session
        .as_ref()
        .and_then(|session| Scan::read(&transaction, &session.open).ok());
    let desk = Desk {
        transaction,
        session,
        scan,
    };
    let mut change = Change::default();
    match (&desk.scan, desk.unsaved()) {
        (Some(scan), Some(status)) if !status.edited.is_empty() => {
            change.keep = in_work(&scan.files)
        }
        (Some(_), _) => {}
        (None, _) => {
            let root = &desk.transaction.root;
            let strays = work::strays(root, &work::entries(root), &Tree::default());
            change
                .aside
                .extend(strays.iter().map(|path| RelPath::known(WORK).join(path)));
        }
    }
    match &desk.session {
        Some(session) => {
            change.keep.extend(session.includes.made.clone());
            for (slug, amendment) in &session.amendments {
                change
                    .keep
                    .graft(&RelPath::new(&format!("lesson-{slug}"))?, &amendment.made);
            }
        }
        None => change.aside.push(Session::path()),
    }
    let subject = desk
        .session
        .as_ref()
        .map_or("the edit", |session| &session.subject)
        .to_owned();
    Ok((subject, desk.finish(change, None, Outcome::default())?.kept))
}

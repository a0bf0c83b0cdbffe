//! Takes a session as far as it will go: to a conflict, or into the course.

use super::Desk;
use crate::course::Course;
use crate::course::layout::WORK;
use crate::diagnostic::{Error, Result};
use crate::edit::Outcome;
use crate::edit::carry::{Carry, Locks};
use crate::edit::plan::{self, Plan};
use crate::edit::session::{Amendment, Open, Session};
use crate::merge::{self, Labels, Precedents, Sides};
use crate::transaction::{Change, Record, rewrite};
use crate::tree::Tree;

impl Desk {
    /// The inner error is a conflict that the author has not resolved yet.
    pub fn save(self, locks: Locks) -> Result<Result<Outcome>> {
        let (Some(mut session), Some(scan)) = (Session::load(&self.transaction)?, &self.scan)
        else {
            return Err(Error::new("no lesson is being edited")
                .help("`lessonsmith edit LESSON` puts one in work/"));
        };
        let open = &session.open;
        if open.is_wiped(scan) {
            return Err(
                Error::new(format!("{WORK}/ is empty, so there is nothing to save"))
                    .help(format!("`lessonsmith edit {}` fills it again", open.slug)),
            );
        }
        if let Some(error) = open.leftover(&scan.files) {
            return Ok(Err(error));
        }
        let (edited, course) = (open.edits(scan), self.transaction.course()?);
        session.capture(scan, &course)?;
        let outcome = self.advance(&course, session, locks)?;
        Ok(Ok(Outcome { edited, ..outcome }))
    }

    pub(super) fn advance(
        &self,
        old: &Course,
        mut session: Session,
        locks: Locks,
    ) -> Result<Outcome> {
        let mut files = session.plan.files(old)?;
        edit_includes(&mut files, &session.includes)?;
        let reframed = (files != old.files)
            .then(|| rewrite::frame(old, &files))
            .transpose()?;
        let frame = reframed.as_ref().unwrap_or(old);
        if let Some(slug) = session
            .amendments
            .keys()
            .find(|slug| plan::find(frame, slug).is_none())
        {
            return Err(plan::vanished(slug));
        }
        let carried = Carry { old, frame, locks }.run(&mut session)?;
        let mut outcome = Outcome {
            subject: session.subject.clone(),
            ..Outcome::default()
        };
        if let Some(open) = carried.stop {
            return self.finish(
                Change::default(),
                Some(Session { open, ..session }),
                outcome,
            );
        }
        rewrite::store(old, &mut files, &carried.states)?;
        let mut change = Change {
            course: Some(Record::new(&session.subject, &old.files, &files)),
            ..Change::default()
        };
        match &session.plan {
            Plan::Add { slug, .. } => {
                let dirs = plan::find(frame, slug).map(|lesson| &lesson.dir);
                outcome
                    .notes
                    .extend(dirs.map(|dir| format!("Its text goes in {dir}/lesson.md.")));
            }
            Plan::Remove { slug, .. } => {
                let dirs = plan::find(old, slug).into_iter().map(|lesson| &lesson.dir);
                dirs.for_each(|dir| change.keep.graft(dir, &old.files.subtree(dir)));
                outcome.notes.extend(links_to(frame, slug));
                let dropped = old.includes.len() - frame.includes.len();
                outcome.notes.extend(
                    (dropped > 0).then(|| {
                        "An include that only it had was taken out of course.toml.".into()
                    }),
                );
            }
            _ => {}
        }
        (outcome.changed, outcome.repeated) = (carried.changed, carried.repeated);
        self.finish(change, self.reopened(old, frame, &carried.states)?, outcome)
    }

    /// The lesson in `work/` stays there, so that an editor's open files are still the right ones.
    pub(super) fn reopened(
        &self,
        old: &Course,
        frame: &Course,
        states: &[Tree],
    ) -> Result<Option<Session>> {
        let lesson =
            (self.session.as_ref()).and_then(|session| plan::find(frame, &session.open.slug));
        let open = lesson.map(|lesson| Open::new(old, frame, lesson, &states[lesson.number - 1]));
        Ok(open.transpose()?.map(Session::at_rest))
    }
}

/// Makes the author's edits to included files, on top of any made directly in the meantime.
fn edit_includes(files: &mut Tree, edits: &Amendment) -> Result<()> {
    let touched = edits.base.paths().chain(edits.made.paths());
    let now: Tree = touched
        .filter_map(|path| Some((path.clone(), files.remove(path)?)))
        .collect();
    let sides = Sides {
        base: &edits.base,
        ours: &edits.made,
        theirs: &now,
    };
    let merged = merge::trees(sides, &Labels::default(), &mut Precedents::default());
    if let Some(conflict) = merged.conflicts.first() {
        return Err(Error::new(format!(
            "{} was changed both there and in {WORK}/, in ways that conflict",
            conflict.path
        ))
        .help("make the two copies the same, then save again"));
    }
    files.extend(merged.tree);
    Ok(())
}

/// A note for each text that still links to a removed lesson.
fn links_to<'a>(course: &'a Course, slug: &'a str) -> impl Iterator<Item = String> {
    let pattern = format!(r#"lesson\(\s*slug\s*=\s*["']{}["']"#, regex::escape(slug));
    let call = regex::Regex::new(&pattern).ok();
    (course.lessons.iter().flat_map(|lesson| &lesson.text))
        .filter(move |text| {
            call.as_ref()
                .is_some_and(|call| call.is_match(&text.content))
        })
        .map(move |text| {
            format!(
                "{} still links to `{slug}`, and will not build until that is changed.",
                text.name
            )
        })
}

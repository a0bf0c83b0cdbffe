//! The commands that begin a change.

use super::Desk;
use crate::course::{Course, Lesson, layout};
use crate::diagnostic::{Error, Result};
use crate::edit::plan::{self, Plan};
use crate::edit::session::{Open, Session};
use crate::edit::{Locks, Outcome, Update, Updated};
use crate::transaction::{Change, Direction, Record, rewrite};

impl Desk {
    pub fn edit(self, name: &str) -> Result<Outcome> {
        let course = self.transaction.course()?;
        if let (Some(session), Some(scan), Some(status)) =
            (&self.session, &self.scan, self.unsaved())
        {
            let slug = course.lesson(name).map_or(name, |lesson| &lesson.slug);
            if slug == session.open.slug && session.open.is_wiped(scan) {
                return self.finish(
                    Change::default(),
                    Session::load(&self.transaction)?,
                    Outcome::default(),
                );
            } else if slug == session.open.slug {
                return Ok(Outcome {
                    open: Some(status.open),
                    edited: status.edited,
                    ..Outcome::default()
                });
            }
        }
        let lesson = course.lesson(name)?;
        self.check_free()?;
        let session = Session::at_rest(Open::new(&course, &course, lesson, &lesson.source)?);
        self.finish(Change::default(), Some(session), Outcome::default())
    }

    /// Opens a new lesson, which joins the course when it is saved. Without `after`, it is the last.
    pub fn add(self, slug: &str, title: String, after: Option<&str>) -> Result<Outcome> {
        self.check_free()?;
        let course = self.transaction.course()?;
        layout::check_slug(slug)?;
        let mut lessons = course.lessons.iter();
        if let Some(twin) = lessons.find(|lesson| lesson.slug.to_lowercase() == slug.to_lowercase())
        {
            return Err(
                Error::new(format!("{} has that slug already", twin.label())).help(format!(
                    "choose another, or change that lesson with `lessonsmith edit {}`",
                    twin.slug
                )),
            );
        }
        let after = after.map_or(Ok(course.lessons.last()), |name| place(&course, name))?;
        let plan = Plan::Add {
            slug: slug.to_owned(),
            title,
            after: after.map(|lesson| lesson.slug.clone()),
        };
        let frame = rewrite::frame(&course, &plan.files(&course)?)?;
        let lesson = plan::find(&frame, slug).ok_or_else(|| plan::vanished(slug))?;
        let source = after
            .map(|lesson| lesson.source.clone())
            .unwrap_or_default();
        let session = Session {
            plan,
            subject: format!("the addition of {}", lesson.label()),
            open: Open::new(&course, &frame, lesson, &source)?,
            ..Session::default()
        };
        self.finish(Change::default(), Some(session), Outcome::default())
    }

    pub fn move_lesson(self, name: &str, after: &str) -> Result<Outcome> {
        let course = self.transaction.course()?;
        let (lesson, after) = (course.lesson(name)?, place(&course, after)?);
        let number = after.map_or(0, |after| after.number);
        if number == lesson.number {
            return Err(Error::new(format!(
                "{} cannot come after itself",
                lesson.label()
            )));
        }
        let place = number + usize::from(number < lesson.number);
        let subject = format!("the move of {} to position {place}", lesson.label());
        let plan = Plan::Move {
            slug: lesson.slug.clone(),
            after: after.map(|lesson| lesson.slug.clone()),
        };
        self.reshape(&course, plan, subject)
    }

    pub fn remove(self, name: &str, keep_changes: bool) -> Result<Outcome> {
        let course = self.transaction.course()?;
        let lesson = course.lesson(name)?;
        if keep_changes && lesson.number == course.lessons.len() {
            return Err(Error::new(format!(
                "{} is the last, so no lesson can take its changes",
                lesson.label()
            ))
            .help("to join the last two lessons, remove the one before it with `--keep-changes`"));
        }
        let slug = lesson.slug.clone();
        let subject = format!("the removal of {}", lesson.label());
        self.reshape(&course, Plan::Remove { slug, keep_changes }, subject)
    }

    fn reshape(&self, course: &Course, plan: Plan, subject: String) -> Result<Outcome> {
        self.check_free()?;
        let session = Session {
            plan,
            subject,
            ..Session::default()
        };
        self.advance(course, session, Locks::Resolve)
    }

    pub fn update(self, update: &Update, progress: &dyn Fn(&Lesson)) -> Result<(Updated, Outcome)> {
        self.check_free()?;
        let course = self.transaction.course()?;
        let (states, updated) = update.run(&course, progress)?;
        let mut files = course.files.clone();
        rewrite::store(&course, &mut files, &states)?;
        let lessons = course.lessons.iter().zip(&states);
        let outcome = Outcome {
            subject: "the update of the locks".to_owned(),
            changed: lessons
                .filter(|(old, new)| old.source != **new)
                .map(|(old, _)| old.number)
                .collect(),
            ..Outcome::default()
        };
        let change = Change {
            course: Some(Record::new(&outcome.subject, &course.files, &files)),
            ..Change::default()
        };
        Ok((
            updated,
            self.finish(change, self.reopened(&course, &course, &states)?, outcome)?,
        ))
    }

    /// Also empties `work/`, whose lesson may no longer be as it is there.
    pub fn undo(self, direction: Direction) -> Result<Outcome> {
        self.check_free()?;
        let reversal = self.transaction.reversal(direction)?;
        let outcome = Outcome {
            subject: reversal.description,
            ..Outcome::default()
        };
        self.finish(reversal.change, None, outcome)
    }
}

/// The lesson that `--after` names; `None` for the front.
fn place<'a>(course: &'a Course, name: &str) -> Result<Option<&'a Lesson>> {
    (layout::position(name) != Some(0))
        .then(|| course.lesson(name))
        .transpose()
}

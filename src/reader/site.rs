//! What all pages are made from, and the values that their templates share.

use std::sync::OnceLock;

use pulldown_cmark::{Event, Parser};
use serde::Serialize;

use super::addresses::{Addresses, ROOT};
use super::code::escape;
use super::colour::Painter;
use super::history::History;
use super::store::Store;
use super::theme::Theme;
use crate::assemble::Assembler;
use crate::check::Status;
use crate::course::Course;
use crate::diagnostic::Result;
use crate::handout::Delivery;
use crate::markdown;
use crate::template::Context;

/// A longer series has only each lesson's neighbours in its pages, since the whole list would grow
/// with the square of its length. The script adds the rest.
const WHOLE_LIST: usize = 20;
const NEIGHBOURS: usize = 2;

pub struct Site<'a> {
    pub course: &'a Course,
    pub delivery: &'a Delivery<'a>,
    pub history: History<'a>,
    pub theme: Theme,
    pub lessons: Vec<LessonView<'a>>,
    pub store: Store,
    shared: Context,
    /// For the series page, and then for each lesson.
    contexts: Vec<OnceLock<Context>>,
}

/// A lesson as the reader's templates see it.
#[derive(Serialize)]
pub struct LessonView<'a> {
    pub number: usize,
    slug: &'a str,
    pub folder: &'a str,
    /// "Lesson 7", in the course's words.
    pub label: String,
    pub title: Phrase,
    summary: Phrase,
    status: Status,
    has_exercise: bool,
    /// How many files it changes.
    changes: usize,
}

/// A line from a manifest, in which only `code spans` have a meaning.
#[derive(Serialize, Default)]
pub struct Phrase {
    pub text: String,
    html: String,
}

impl Phrase {
    pub fn new(written: &str) -> Self {
        let mut phrase = Self::default();
        for event in Parser::new(&markdown::text(written)) {
            let (open, text, close) = match &event {
                Event::Text(text) => ("", text, ""),
                Event::Code(text) => ("<code>", text, "</code>"),
                _ => continue,
            };
            phrase.text += text;
            phrase.html += open;
            escape(&mut phrase.html, text);
            phrase.html += close;
        }
        phrase
    }
}

impl<'a> Site<'a> {
    pub fn new(assembler: &'a Assembler, delivery: &'a Delivery) -> Result<Self> {
        let course = assembler.course;
        let (theme, history) =
            rayon::join(|| Theme::load(course), || History::new(&delivery.lessons));
        let theme = theme?;
        let lessons = delivery.lessons.iter().zip(&history.counts);
        let lessons = lessons.map(|(delivered, changes)| {
            let lesson = delivered.lesson;
            LessonView {
                number: lesson.number,
                slug: &lesson.slug,
                folder: &lesson.folder,
                label: (theme.word("lesson")).replace("{number}", &lesson.number.to_string()),
                title: Phrase::new(&lesson.title),
                summary: Phrase::new(&lesson.manifest.summary),
                status: delivered.verdict.status(),
                has_exercise: delivered.exercise.is_some(),
                changes: *changes,
            }
        });
        let lessons: Vec<LessonView> = lessons.collect();
        let shared = (assembler.course_context())
            .with("title", &Phrase::new(&course.manifest.title))
            .with("words", &theme.words)
            // Pages of text replace these.
            .with("title_id", "")
            .with("headings", &[(); 0]);
        Ok(Self {
            contexts: vec![OnceLock::new(); lessons.len() + 1],
            shared,
            store: Store::open(),
            course,
            delivery,
            history,
            theme,
            lessons,
        })
    }

    /// What every page of a lesson has. Number 0 is the series page.
    pub fn context(&self, lesson: usize) -> Context {
        let make = || context(&self.shared, &self.lessons, lesson);
        self.contexts[lesson].get_or_init(make).clone()
    }

    pub fn addresses(&self) -> Addresses<'_> {
        Addresses {
            delivery: self.delivery,
            history: &self.history,
        }
    }

    pub fn painter(&self) -> Painter<'_> {
        Painter::new(&self.store)
    }
}

fn context(shared: &Context, lessons: &[LessonView], number: usize) -> Context {
    let get = |back: usize| lessons.get(number.checked_sub(back)?);
    let nearby = match number == 0 || lessons.len() <= WHOLE_LIST {
        true => lessons,
        false => {
            &lessons[number.saturating_sub(NEIGHBOURS + 1)..lessons.len().min(number + NEIGHBOURS)]
        }
    };
    (shared.clone())
        .with("root", if number == 0 { "" } else { ROOT })
        .with("lesson", &get(1))
        .with("previous", &get(2))
        .with("next", &get(0))
        .with("nearby", nearby)
}

//! A change to the order of the lessons, and all that follows from it outside their code.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use toml_edit::{Array, Item, TableLike, Value};

use crate::course::layout::{COURSE, MANIFEST};
use crate::course::{Course, Lesson};
use crate::diagnostic::{Error, Result};
use crate::transaction::rewrite;
use crate::tree::{RelPath, Tree};

/// Lessons are named by slug. An `after` of `None` is the front.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    #[default]
    Edit,
    Add {
        slug: String,
        title: String,
        after: Option<String>,
    },
    Move {
        slug: String,
        after: Option<String>,
    },
    Remove {
        slug: String,
        keep_changes: bool,
    },
}

impl Plan {
    /// The files of the course with its lessons in their new places, and their patches as they were.
    pub fn files(&self, course: &Course) -> Result<Tree> {
        let mut lessons = rewrite::lessons(course);
        let position = |lessons: &[(String, Tree)], slug: &str| {
            (lessons.iter().position(|(other, _)| other == slug)).ok_or_else(|| vanished(slug))
        };
        let (lesson, after) = match self {
            Self::Edit => return Ok(course.files.clone()),
            // The author has made its folder by hand in the meantime.
            Self::Add { slug, .. } if position(&lessons, slug).is_ok() => {
                return Ok(course.files.clone());
            }
            Self::Add { slug, title, after } => {
                (Some((slug.clone(), rewrite::titled(title))), after)
            }
            Self::Move { slug, after } => (Some(lessons.remove(position(&lessons, slug)?)), after),
            Self::Remove { slug, keep_changes } => {
                let at = position(&lessons, slug)?;
                lessons.remove(at);
                if *keep_changes && let Some((_, own)) = lessons.get_mut(at) {
                    inherit_capabilities(own, &course.lessons[at], &course.lessons[at + 1])?;
                }
                (None, &None)
            }
        };
        if let Some(lesson) = lesson {
            let at = after
                .as_ref()
                .map(|after| position(&lessons, after))
                .transpose()?;
            lessons.insert(at.map_or(0, |at| at + 1), lesson);
        }
        let mut files = rewrite::renumber(course, &lessons)?;
        let order: Vec<&Lesson> = lessons
            .iter()
            .filter_map(|(slug, _)| find(course, slug))
            .collect();
        keep_includes(&mut files, course, &order)?;
        Ok(files)
    }

    /// The lesson whose state the old changes of `lesson` are counted from.
    pub fn before<'a>(&self, course: &'a Course, lesson: &Lesson) -> Option<&'a Lesson> {
        let previous = course.previous(lesson)?;
        match self {
            Self::Remove {
                slug,
                keep_changes: true,
            } if *slug == previous.slug => course.previous(previous),
            _ => Some(previous),
        }
    }
}

pub fn find<'a>(course: &'a Course, slug: &str) -> Option<&'a Lesson> {
    course.lessons.iter().find(|lesson| lesson.slug == slug)
}

pub fn vanished(slug: &str) -> Error {
    Error::new(format!("the course no longer has the lesson `{slug}`, which this edit needs"))
        .help("bring it back under that slug, or run `lessonsmith abort`, which keeps a copy of your work")
}

/// Every lesson that had an include keeps it. One that no lesson is left to get is taken out.
fn keep_includes(files: &mut Tree, course: &Course, order: &[&Lesson]) -> Result<()> {
    let mut includes = course.includes.iter();
    let mut keep = |table: &mut dyn TableLike| {
        let Some(include) = includes.next() else {
            return true;
        };
        let getting = order
            .iter()
            .filter(|lesson| include.lessons.contains(&lesson.number));
        let mut is_wanted = true;
        for (key, lesson) in [
            ("since", getting.clone().next()),
            ("until", getting.clone().next_back()),
        ] {
            match (table.get_mut(key).and_then(Item::as_value_mut), lesson) {
                (Some(value), Some(lesson)) if value.as_str() != Some(&lesson.slug) => {
                    let decor = value.decor().clone();
                    *value = Value::from(&lesson.slug);
                    *value.decor_mut() = decor;
                }
                (Some(_), None) => is_wanted = false,
                _ => {}
            }
        }
        is_wanted
    };
    rewrite::edit_toml(files, &RelPath::known(COURSE), |document| {
        match document.get_mut("include") {
            Some(Item::ArrayOfTables(tables)) => {
                let mut kept = tables
                    .iter_mut()
                    .map(|table| keep(table))
                    .collect::<Vec<_>>()
                    .into_iter();
                tables.retain(|_| kept.next() == Some(true));
            }
            Some(Item::Value(Value::Array(values))) => {
                let tables = values.iter_mut().filter_map(Value::as_inline_table_mut);
                let mut kept = tables
                    .map(|table| keep(table))
                    .collect::<Vec<_>>()
                    .into_iter();
                values.retain(|_| kept.next() == Some(true));
            }
            _ => {}
        }
    })
}

/// `next` takes over the code of `folded`, and so what that code can do.
fn inherit_capabilities(own: &mut Tree, folded: &Lesson, next: &Lesson) -> Result<()> {
    let ids = |list: &[toml::Spanned<String>]| -> BTreeSet<String> {
        list.iter().map(|id| id.get_ref().clone()).collect()
    };
    let (adds, removes) = (ids(&next.manifest.adds), ids(&next.manifest.removes));
    let inherited = [
        ("adds", ids(&folded.manifest.adds)),
        ("removes", ids(&folded.manifest.removes)),
    ];
    rewrite::edit_toml(own, &RelPath::known(MANIFEST), |document| {
        for (key, ids) in inherited {
            for id in &(&ids - &adds) - &removes {
                let list = document
                    .entry(key)
                    .or_insert(toml_edit::value(Array::new()));
                list.as_array_mut()
                    .into_iter()
                    .for_each(|list| list.push(&id));
            }
        }
    })
}

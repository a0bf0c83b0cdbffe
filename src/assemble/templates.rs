//! The built-in templates, and a course's own in their place.

use std::collections::BTreeMap;

use crate::course::{Course, layout};
use crate::diagnostic::{Error, Result, nearest};
use crate::template::Templates;
use crate::text::Text;

pub const EVERY_LESSON: &str = "templates/lesson";
/// The reader loads these itself, as HTML.
const READER: &str = "reader";

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../templates/", $name)))),*]
    };
}

pub const BUILT_IN: [(&str, &str); 8] = embedded![
    "README.md",
    "DELIVERY.md",
    "series.md",
    "exercise.md",
    "diff.md",
    "code.md",
    "output.md",
    "link.md"
];

pub(super) fn load(course: &Course) -> Result<Templates> {
    let mut sources = BTreeMap::new();
    for (name, content) in BUILT_IN {
        sources.insert(
            name.to_owned(),
            Text::decode(format!("the built-in template {name}"), content.as_bytes())?,
        );
    }
    let mut extra = Vec::new();
    for (name, file) in &course.files.subtree(layout::TEMPLATES) {
        if name.is_within(READER) || name.starts_with('.') {
            continue;
        }
        let text = Text::decode(format!("{}/{name}", layout::TEMPLATES), file.bytes()).map_err(
            |error| {
                error.help("a file that is not a template reaches lessons through an [[include]]")
            },
        )?;
        if sources.insert(name.to_string(), text).is_none() && !name.is_within("lesson") {
            extra.push(name.clone());
        }
    }
    // Any other template must be one that some template or text includes or extends.
    let texts = || {
        sources
            .values()
            .chain(course.lessons.iter().flat_map(|lesson| &lesson.text))
    };
    for name in extra {
        let named = |text: &Text| {
            ['"', '\'']
                .iter()
                .any(|q| text.content.contains(&format!("{q}{name}{q}")))
        };
        if !texts().any(named) && !sources[name.as_str()].content.contains("endcomponent") {
            let known = BUILT_IN
                .iter()
                .map(|(name, _)| *name)
                .chain(["lesson", READER]);
            let top = name
                .split('/')
                .next()
                .unwrap_or(&name)
                .trim_end_matches(".tera");
            let error = Error::new(format!("{}/{name} would never be read", layout::TEMPLATES));
            return Err(match nearest(top, known) {
                Some(meant) => error.help(format!("did you mean `{meant}`?")),
                None => error.help(format!("a file for every lesson goes in {EVERY_LESSON}/; `lessonsmith templates` lists the others")),
            });
        }
    }
    Templates::plain(sources)
}

/// `[vars]` for Tera, with dates as the text that was written.
pub(super) fn vars(table: &toml::Table) -> toml::Table {
    fn plain(value: &toml::Value) -> toml::Value {
        match value {
            toml::Value::Datetime(date) => date.to_string().into(),
            toml::Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().into(),
            toml::Value::Table(table) => vars(table).into(),
            other => other.clone(),
        }
    }
    table
        .iter()
        .map(|(name, value)| (name.clone(), plain(value)))
        .collect()
}

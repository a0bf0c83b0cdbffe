//! course.toml and lesson.toml.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::checks::{self, Declared};
use super::{Include, Lesson, layout};
use crate::diagnostic::{Error, Result};
use crate::text::Text;
use crate::tree::{self, RelPath, Tree};

pub const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CourseManifest {
    pub format: i64,
    pub name: Spanned<String>,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default = "english")]
    pub language: String,
    #[serde(default)]
    pub vars: toml::Table,
    /// Variables of the author's environment that checks may see.
    #[serde(default)]
    pub pass_env: Vec<String>,
    #[serde(default, rename = "include")]
    pub includes: Vec<IncludeManifest>,
    #[serde(default, rename = "check")]
    pub checks: Vec<Declared>,
    #[serde(default, rename = "capability")]
    pub capabilities: Vec<Capability>,
}

fn english() -> String {
    "en".to_owned()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IncludeManifest {
    from: Spanned<Written>,
    to: Option<Spanned<String>>,
    pub since: Option<Spanned<String>>,
    pub until: Option<Spanned<String>>,
}

/// A path as people write it in a manifest, perhaps as `./corpus/`.
#[derive(Deserialize, Clone)]
#[serde(try_from = "String")]
pub struct Written(pub RelPath);

impl TryFrom<String> for Written {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        let path = path.strip_prefix("./").unwrap_or(&path);
        path.strip_suffix('/')
            .unwrap_or(path)
            .to_owned()
            .try_into()
            .map(Self)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Capability {
    pub id: Spanned<String>,
    pub present: Option<String>,
    pub absent: Option<String>,
    pub caution: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
pub struct LessonManifest {
    pub title: Option<String>,
    pub summary: String,
    pub adds: Vec<Spanned<String>>,
    pub removes: Vec<Spanned<String>>,
    /// The paths that the exercise takes from this lesson.
    pub exercise: Option<Vec<Spanned<Written>>>,
    #[serde(rename = "check")]
    pub checks: Vec<Declared>,
}

impl CourseManifest {
    pub fn from_files(files: &Tree) -> Result<(Self, Text)> {
        #[derive(Deserialize)]
        struct Version {
            format: Spanned<i64>,
        }
        let text = Text::decode(
            layout::COURSE,
            files.get(layout::COURSE).map_or(&[], |file| file.bytes()),
        )?;
        // First, because a newer format has keys that would be reported as mistakes.
        if let Ok(Version { format }) = toml::from_str(&text.content)
            && *format.get_ref() != FORMAT
        {
            let hint = if *format.get_ref() > FORMAT {
                "upgrade lessonsmith"
            } else {
                "write `format = 1`"
            };
            let message = format!(
                "the course has format {format}, and this lessonsmith reads format {FORMAT}"
            );
            return Err(Error::new(message).at(text.span(format.span())).help(hint));
        }
        let manifest: Self = parse(&text)?;
        manifest.validate(&text)?;
        Ok((manifest, text))
    }

    pub fn name(&self) -> &str {
        self.name.get_ref()
    }

    fn validate(&self, text: &Text) -> Result<()> {
        let name = self.name();
        let is_file_name =
            RelPath::new(name).is_ok() && !name.contains('/') && !name.starts_with(['.', '-']);
        if let Some(why) =
            tree::name_fault(name).or((!is_file_name).then(|| "it is not a plain file name".into()))
        {
            return Err(
                Error::new(format!("`{name}` cannot name the archive: {why}"))
                    .at(text.span(self.name.span()))
                    .help("use letters, digits and `-`"),
            );
        }
        for include in &self.includes {
            let reserved = [layout::LESSONS, layout::DIST, layout::WORK, layout::STATE];
            if let Some(folder) = reserved
                .iter()
                .find(|folder| include.from().is_within(folder))
            {
                return Err(Error::new(format!(
                    "an include cannot come from {folder}/, which lessonsmith writes"
                ))
                .at(text.span(include.from.span()))
                .help("keep the files in a folder of their own"));
            }
        }
        unique(
            self.capabilities.iter().map(|capability| &capability.id),
            "capability",
            text,
        )?;
        checks::validate(&self.checks, text)
    }
}

impl IncludeManifest {
    pub fn from(&self) -> &RelPath {
        &self.from.get_ref().0
    }

    pub(super) fn resolve(&self, files: &Tree, lessons: &[Lesson], text: &Text) -> Result<Include> {
        let number = |slug: &Spanned<String>| {
            let found = lessons.iter().find(|lesson| lesson.slug == *slug.get_ref());
            found.map(|lesson| lesson.number).ok_or_else(|| {
                let error = Error::new(format!("no lesson has the slug `{slug}`"))
                    .at(text.span(slug.span()));
                error.suggest(slug.get_ref(), lessons.iter().map(|lesson| &lesson.slug))
            })
        };
        let fault = |message: String, hint: &str| {
            Error::new(message)
                .at(text.span(self.from.span()))
                .help(hint)
        };
        let range = self.since.as_ref().map_or(Ok(1), number)?
            ..=self.until.as_ref().map_or(Ok(usize::MAX), number)?;
        let from = self.from();
        if range.is_empty() {
            return Err(fault(
                format!("no lesson gets {from}"),
                "`since` must not come after `until`",
            ));
        }
        let to = match &self.to {
            None => Some(from.clone()),
            Some(to) if ["", ".", "./"].contains(&to.get_ref().as_str()) => None,
            Some(to) => Some(
                Written::try_from(to.get_ref().clone())
                    .map_err(|why| Error::new(why).at(text.span(to.span())))?
                    .0,
            ),
        };
        let mut delivered = Tree::default();
        match (files.get(from), &to) {
            (Some(file), _) => drop(delivered.insert(
                to.clone().unwrap_or(RelPath::new(from.name())?),
                file.clone(),
            )),
            (None, Some(to)) => delivered.graft(to, &files.subtree(from)),
            (None, None) => delivered = files.subtree(from),
        }
        if delivered.is_empty() {
            return Err(fault(
                format!("there are no files at {from}"),
                "`from` is a folder or file, relative to course.toml",
            ));
        }
        Ok(Include {
            from: from.clone(),
            to,
            lessons: range,
            files: delivered,
        })
    }
}

pub fn parse<T: DeserializeOwned>(text: &Text) -> Result<T> {
    toml::from_str(&text.content).map_err(|fault| {
        let message = fault.message().trim_end();
        // Serde lists the unknown key and then the known ones, each in backticks.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let error = match quoted.next() {
            Some(key) if message.starts_with("unknown field") => {
                Error::new(format!("unknown key `{key}`")).suggest(key, quoted)
            }
            Some(key) if message.starts_with("missing field") => {
                Error::new(format!("the key `{key}` is missing"))
                    .help(format!("add a line `{key} = ...`"))
            }
            _ => Error::new(message).help("correct this line; the file is TOML"),
        };
        error.at(text.span(fault.span().unwrap_or_default()))
    })
}

pub(super) fn unique<'a>(
    names: impl Iterator<Item = &'a Spanned<String>>,
    kind: &str,
    text: &Text,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        if !seen.insert(name.get_ref()) {
            let message = format!("the {kind} `{name}` is declared twice");
            return Err(Error::new(message)
                .at(text.span(name.span()))
                .help("rename or remove one of them"));
        }
    }
    Ok(())
}

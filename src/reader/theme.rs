//! The reader's templates, words, styles and scripts: built in, or a course's own in their place.

use std::collections::BTreeMap;

use toml::Spanned;

use super::FOLDER;
use crate::course::{Course, layout, manifest};
use crate::diagnostic::{Error, Result, nearest};
use crate::template::{Context, Templates};
use crate::text::Text;
use crate::tree::{File, RelPath, Tree};

macro_rules! embedded {
    ($($name:literal),*) => {
        [$((concat!("reader/", $name), include_str!(concat!("../../templates/reader/", $name)))),*]
    };
}

/// By path below `templates/`.
pub const BUILT_IN: [(&str, &str); 19] = embedded![
    "words.toml",
    "custom.css",
    "page.html",
    "series.html",
    "lesson.html",
    "changes.html",
    "change.html",
    "files.html",
    "file.html",
    "layout.css",
    "content.css",
    "code.css",
    "icons.css",
    "settings.js",
    "shared.js",
    "sidebar.js",
    "page.js",
    "search.js",
    "icon.svg"
];

const WORDS: &str = "reader/words.toml";
/// A course's fonts and pictures, which are copied as they are.
const ASSETS: &str = "reader/assets";
/// Stands for a page's body while its template runs, so that a long one is neither copied about nor
/// held to the limit on a template's output.
const BODY: &str = "\0body\0";

pub struct Theme {
    templates: Templates,
    pub words: BTreeMap<String, String>,
    /// What goes into the output unchanged.
    pub assets: Tree,
}

impl Theme {
    pub fn load(course: &Course) -> Result<Self> {
        let mut own = course.files.subtree(layout::TEMPLATES);
        own.retain(|path, _| path.is_within(FOLDER) && !path.name().starts_with('.'));
        let (mut templates, mut words, mut assets) = (Vec::new(), BTreeMap::new(), Tree::default());
        for (name, content) in BUILT_IN {
            let built_in =
                Text::decode(format!("the built-in template {name}"), content.as_bytes())?;
            let replacement = own
                .remove(name)
                .map(|file| Text::decode(format!("{}/{name}", layout::TEMPLATES), file.bytes()))
                .transpose()?;
            let path = RelPath::known(name);
            if name == WORDS {
                words = merge_words(&built_in, replacement.as_ref())?;
            } else if path.extension() == "html" {
                templates.push((path.name().to_owned(), replacement.unwrap_or(built_in)));
            } else {
                assets.insert(path, File::new(replacement.unwrap_or(built_in).content));
            }
        }
        if let Some(stray) = own.paths().find(|path| !path.is_within(ASSETS)) {
            return Err(never_read(stray));
        }
        if let Some((path, why)) = crate::tree::unportable(&own) {
            let message = format!("{}/{path} is not portable: {why}", layout::TEMPLATES);
            return Err(Error::new(message).help("rename it"));
        }
        assets.extend(own);
        Ok(Self {
            templates: Templates::html(templates)?,
            words,
            assets,
        })
    }

    pub fn word(&self, name: &str) -> &str {
        &self.words[name]
    }

    /// Renders `template` with the HTML `body` as its `content`.
    pub fn render(&self, template: &str, context: Context, body: &str) -> Result<String> {
        let frame = self
            .templates
            .render(template, &context.with("content", BODY))?;
        Ok(frame.split(BODY).collect::<Vec<_>>().join(body))
    }
}

/// A word that a translation lacks stays in English, so a new one breaks no course.
fn merge_words(built_in: &Text, own: Option<&Text>) -> Result<BTreeMap<String, String>> {
    let mut words: BTreeMap<String, String> = manifest::parse(built_in)?;
    let Some(own) = own else {
        return Ok(words);
    };
    for (name, word) in manifest::parse::<BTreeMap<Spanned<String>, String>>(own)? {
        if !words.contains_key(name.get_ref()) {
            return Err(Error::new(format!("the reader has no word `{name}`"))
                .at(own.span(name.span()))
                .suggest(name.get_ref(), words.keys()));
        }
        words.insert(name.into_inner(), word);
    }
    Ok(words)
}

fn never_read(path: &RelPath) -> Error {
    let error = Error::new(format!("{}/{path} would never be read", layout::TEMPLATES));
    let known = BUILT_IN
        .iter()
        .flat_map(|(name, _)| name.rsplit('/').next());
    match nearest(path.name().trim_end_matches(".tera"), known) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None => error.help(format!(
            "styles go in custom.css, and fonts and pictures in {}/{ASSETS}/; `lessonsmith templates` lists the other names",
            layout::TEMPLATES
        )),
    }
}

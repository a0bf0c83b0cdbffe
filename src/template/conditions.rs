//! Catches `{% if typo %}`, which Tera reads as false and so would drop text without a word.

use super::{Context, Source, Templates};
use crate::diagnostic::{Error, Result};

/// What the `{% %}` tags of one template mention.
#[derive(Default)]
pub struct Tags {
    /// The words of its conditions, such as `lesson.summary`, and where they stand.
    tested: Vec<(String, usize)>,
    /// The variables that it makes.
    bound: Vec<String>,
    /// The templates that it includes or extends.
    used: Vec<String>,
}

impl Tags {
    pub fn scan(template: &str) -> Self {
        let mut tags = Self::default();
        for (start, _) in template.match_indices("{%") {
            let rest = &template[start + 2..];
            let tag = &rest[..rest.find('%').unwrap_or(0)];
            let is_gap = |c: char| !(c.is_alphanumeric() || "_.\"'".contains(c));
            let mut words = tag.split(is_gap).filter(|word| !word.is_empty());
            match words.next() {
                Some("if" | "elif") if !tag.contains("defined") && !tag.contains("default") => {
                    let place = |word: &str| word.as_ptr().addr() - template.as_ptr().addr();
                    tags.tested
                        .extend(words.map(|word| (word.to_owned(), place(word))));
                }
                Some("for") => tags
                    .bound
                    .extend(words.take_while(|word| *word != "in").map(str::to_owned)),
                Some("set" | "set_global") => tags.bound.extend(words.next().map(str::to_owned)),
                Some("include" | "extends") => tags
                    .used
                    .extend(tag.split(['"', '\'']).nth(1).map(str::to_owned)),
                _ => {}
            }
        }
        tags
    }
}

impl Templates {
    pub(super) fn check_conditions(&self, name: &str, context: &Context) -> Result<()> {
        let mut names = vec![name];
        let mut sources: Vec<&Source> = Vec::new();
        while let Some(source) = names
            .get(sources.len())
            .and_then(|name| self.sources.get(*name))
        {
            let new: Vec<&str> = source
                .tags
                .used
                .iter()
                .map(String::as_str)
                .filter(|used| !names.contains(used))
                .collect();
            names.extend(new);
            sources.push(source);
        }
        // Only Tera knows which words are variables.
        let mut free = self.tera.get_template_variables(name).unwrap_or_default();
        free.retain(|variable| {
            !sources
                .iter()
                .any(|source| source.tags.bound.iter().any(|bound| bound == variable))
        });
        for Source { text, tags } in sources {
            for (word, at) in &tags.tested {
                let mut parts = word.split('.');
                let Some(root) = parts.next().filter(|root| free.contains(root)) else {
                    continue;
                };
                let unknown = || {
                    Error::new(format!(
                        "{} tests `{word}`, which does not exist",
                        text.name
                    ))
                    .at(text.span(*at..at + word.len()))
                };
                let Some(value) = context.0.get(root) else {
                    return Err(unknown().help(
                        "a value of your own goes under [vars] in course.toml, and is `vars.NAME`",
                    ));
                };
                // The author's own values may well be absent.
                if let Some((map, field)) =
                    value.as_map().zip(parts.next()).filter(|_| root != "vars")
                {
                    let fields = || map.keys().filter_map(|key| key.as_str());
                    if !fields().any(|known| known == field) {
                        return Err(unknown().suggest(field, fields()));
                    }
                }
            }
        }
        Ok(())
    }
}

//! Catches `{% if typo %}`, which Tera reads as false and so would drop text without a word.

use super::{Context, Source, Templates};
use crate::diagnostic::{Error, Result};

/// A word in a condition: `root` or `root.field`.
pub struct Name {
    root: String,
    field: String,
    at: usize,
}

pub fn tested_names(template: &str) -> Vec<Name> {
    let mut found = Vec::new();
    for (start, _) in template.match_indices("{%") {
        let rest = &template[start + 2..];
        let tag = &rest[..rest.find('%').unwrap_or(0)];
        let mut words = tag
            .split(|c: char| !(c.is_alphanumeric() || "_.\"'".contains(c)))
            .filter(|word| !word.is_empty());
        if matches!(words.next(), Some("if" | "elif"))
            && !tag.contains("defined")
            && !tag.contains("default")
        {
            for word in words {
                let mut parts = word.split('.').map(str::to_owned);
                let at = word.as_ptr().addr() - template.as_ptr().addr();
                let (root, field) = (
                    parts.next().unwrap_or_default(),
                    parts.next().unwrap_or_default(),
                );
                found.push(Name { root, field, at });
            }
        }
    }
    found
}

impl Templates {
    pub(super) fn check_names(&self, name: &str, context: &Context) -> Result<()> {
        let Some(Source { text, tested }) = self.sources.get(name).map(|source| &**source) else {
            return Ok(());
        };
        let used = self.tera.get_template_variables(name).unwrap_or_default();
        for Name { root, field, at } in tested
            .iter()
            .filter(|name| used.contains(name.root.as_str()))
        {
            let unknown = |word: &str, length: usize| {
                Error::new(format!(
                    "{} tests `{word}`, which does not exist",
                    text.name
                ))
                .at(text.span(*at..at + length))
            };
            let Some(value) = context.0.get(root) else {
                return Err(unknown(root, root.len()).help(
                    "a value of your own goes under [vars] in course.toml, and is `vars.NAME`",
                ));
            };
            // The author's own values may well be absent.
            let Some(fields) = value
                .as_map()
                .filter(|_| root != "vars" && !field.is_empty())
            else {
                continue;
            };
            let fields = || fields.keys().filter_map(|key| key.as_str());
            if !fields().any(|known| known == field) {
                let whole = format!("{root}.{field}");
                return Err(unknown(&whole, whole.len()).suggest(field, fields()));
            }
        }
        Ok(())
    }
}

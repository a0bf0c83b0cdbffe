//! `[[check]]` tables, each of which adds a check or changes some fields of one.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;
use toml::Spanned;

use super::manifest::{self, Written};
use crate::check::Check;
use crate::diagnostic::{Error, Result};
use crate::text::Text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub name: Spanned<String>,
    pub run: Option<Spanned<String>>,
    pub stdin: Option<Spanned<Written>>,
    timeout: Option<NonZeroU32>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    fails: Option<String>,
    skip: Option<String>,
    mask: Option<Vec<Spanned<String>>>,
    parallel: Option<bool>,
}

impl Declared {
    pub fn apply_to(&self, check: &mut Check) {
        // An empty text takes back what the course declared.
        let replace = |field: &mut Option<String>, given: &Option<String>| {
            *field = given
                .clone()
                .or(field.take())
                .filter(|text| !text.is_empty());
        };
        replace(&mut check.fails, &self.fails);
        replace(&mut check.skip, &self.skip);
        if let Some(run) = &self.run {
            check.run = run.get_ref().clone();
        }
        if let Some(stdin) = &self.stdin {
            check.stdin = Some(stdin.get_ref().0.clone());
        }
        if let Some(mask) = &self.mask {
            check.mask = mask
                .iter()
                .map(|pattern| pattern.get_ref().clone())
                .collect();
        }
        check.timeout = self
            .timeout
            .map_or(check.timeout, |seconds| seconds.get().into());
        check.parallel = self.parallel.or(check.parallel);
        check.env.extend(self.env.clone());
    }
}

pub(super) fn validate(checks: &[Declared], text: &Text) -> Result<()> {
    manifest::unique(checks.iter().map(|check| &check.name), "check", text)?;
    for check in checks {
        if let Some(run) = &check.run {
            validate_command(run.get_ref()).map_err(|error| error.at(text.span(run.span())))?;
        }
        for pattern in check.mask.iter().flatten() {
            if let Err(why) = regex::Regex::new(pattern.get_ref()) {
                let why = why.to_string();
                let message = format!(
                    "this mask is not a regular expression: {}",
                    why.rsplit("error: ").next().unwrap_or(&why)
                );
                return Err(Error::new(message)
                    .at(text.span(pattern.span()))
                    .help("put `\\` before a character that should match itself"));
            }
        }
        if let Some(name) = check
            .env
            .keys()
            .find(|name| name.is_empty() || name.contains(['=', '\0']))
        {
            return Err(
                Error::new(format!("`{name}` cannot name an environment variable"))
                    .at(text.span(check.name.span())),
            );
        }
    }
    Ok(())
}

fn validate_command(run: &str) -> Result<()> {
    let words = shell_words::split(run).map_err(|why| {
        Error::new(format!("cannot split this command: {why}")).help("close the quotation")
    })?;
    let Some(program) = words.first() else {
        return Err(
            Error::new("this command is empty").help("give one, or `skip = \"the reason\"`")
        );
    };
    // `true && false` would pass, with `&&` and `false` as arguments.
    let is_operator = |word: &&String| {
        ["&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"].contains(&word.as_str())
    };
    let unquoted = |word: &&String| run.split_whitespace().any(|bare| bare == *word);
    let operator = words
        .iter()
        .filter(is_operator)
        .find(unquoted)
        .or(Some(program).filter(|word| word.contains('=')));
    let operator = operator
        .map(String::as_str)
        .or(
            (run.trim().replace("\\\n", "").contains('\n') && !run.contains(['\'', '"']))
                .then_some("a second line"),
        );
    operator.map_or(Ok(()), |word| {
        Err(Error::new(format!(
            "checks run without a shell, so `{word}` would not do what it says"
        ))
        .help("use several checks, `stdin` and `env`, or `sh -c '...'`"))
    })
}

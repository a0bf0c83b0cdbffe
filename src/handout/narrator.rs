//! Answers the calls in lesson.md, and keeps track of which changes the text has shown.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde::Serialize;

use super::script;
use super::telling::{DiffView, Telling, WHOLE, language};
use super::{Material, excerpt};
use crate::assemble::{Origin, Unit};
use crate::course::Lesson;
use crate::diagnostic::{Error, Result};
use crate::template::{Call, Context};
use crate::tree::Tree;
use crate::{course, patch};

const FUNCTIONS: [(&str, &[&str]); 4] = [
    ("diff", &["path", "item", "from", "to", "through"]),
    ("code", &["path", "item", "from", "to", "through"]),
    ("output", &["check"]),
    ("lesson", &["slug"]),
];
/// More changed files of one include than this get one line together.
const LISTED_FILES: usize = 8;

pub struct Narrator<'a> {
    material: &'a Material<'a>,
    lesson: &'a Lesson,
    unit: &'a Unit,
    context: &'a Context,
    changes: BTreeMap<&'a str, Telling<'a>>,
}

impl<'a> Narrator<'a> {
    pub fn new(material: &'a Material<'a>, lesson: &'a Lesson, context: &'a Context) -> Self {
        let unit = &material.assembled[lesson.number - 1].lesson;
        let before = lesson.number.checked_sub(2).map_or(Tree::empty(), |index| {
            &material.assembled[index].lesson.files
        });
        let changes = patch::changes(before, &unit.files)
            .into_iter()
            .map(|change| (change.path().as_str(), Telling::new(change)))
            .collect();
        Self {
            material,
            lesson,
            unit,
            context,
            changes,
        }
    }

    /// The lesson's text with its calls answered.
    pub fn tell(&mut self) -> Result<String> {
        let Some(text) = &self.lesson.text else {
            return Ok(String::new());
        };
        let (templates, functions) = (
            &self.material.assembler.templates,
            FUNCTIONS.map(|(name, _)| name),
        );
        let told =
            templates.render_prose(text, self.context, &functions, |call| self.answer(call))?;
        // The page has the title already.
        let told = told.trim_start_matches('\n');
        let told = told
            .strip_prefix(&format!("# {}\n", self.lesson.title))
            .unwrap_or(told);
        Ok(told.trim_start_matches('\n').trim_end().to_owned())
    }

    /// Every change that the text has not shown.
    pub fn untold(mut self) -> Result<Vec<String>> {
        let mut views = Vec::new();
        for include in &self.material.assembler.course.includes {
            let is_its = |path: &str, telling: &Telling| {
                !telling.introduced
                    && include.files.contains(path)
                    && !self.lesson.source.contains(path)
            };
            let count = self
                .changes
                .iter()
                .filter(|(path, telling)| is_its(path, telling))
                .count();
            if let Some(to) = include.to.as_ref().filter(|_| count > LISTED_FILES) {
                self.changes.retain(|path, telling| !is_its(path, telling));
                views.push(DiffView::folder(to, count));
            }
        }
        let mut typed = Vec::new();
        for telling in self.changes.values_mut() {
            let is_source = self.material.assembler.origin(
                self.lesson,
                &self.lesson.source,
                telling.change.path(),
            ) == Origin::Source;
            if let Some(view) = telling.rest(is_source) {
                if view.copy.is_some() {
                    views.push(view)
                } else {
                    typed.push(view)
                }
            }
        }
        // Deletions first: one of them may make room for a new file.
        typed.sort_by_key(|view| !view.deleted);
        typed
            .iter()
            .chain(&views)
            .map(|view| self.snippet("diff.md", view))
            .collect()
    }

    fn snippet(&self, template: &str, view: &impl Serialize) -> Result<String> {
        let context = self.context.clone().with_fields(view);
        Ok(self
            .material
            .assembler
            .templates
            .render(template, &context)?
            .trim()
            .to_owned())
    }

    fn answer(&mut self, call: &Call) -> Result<String> {
        let function = call.function;
        let known = FUNCTIONS
            .iter()
            .find(|(name, _)| *name == function)
            .map_or(&[][..], |(_, known)| known);
        if let Some(name) = call
            .arguments
            .keys()
            .find(|name| !known.contains(&name.as_str()))
        {
            return Err(
                Error::new(format!("`{function}` has no argument `{name}`")).suggest(name, known)
            );
        }
        let Some(subject) = call.arguments.get(known[0]) else {
            return Err(Error::new(format!("`{function}` needs `{}`", known[0]))
                .help(format!("write `{function}({}=\"...\")`", known[0])));
        };
        match function {
            "diff" => self.diff(subject, call),
            "code" => self.code(subject, call),
            "output" => self.output(subject),
            _ => self.link(subject),
        }
    }

    fn diff(&mut self, path: &str, call: &Call) -> Result<String> {
        let Some(telling) = self.changes.get(path) else {
            let error = match self.unit.files.contains(path) {
                true => Error::new(format!("this lesson does not change {path}"))
                    .help("`code()` quotes a file that has not changed"),
                false => Error::new(format!("this lesson has no file {path}")),
            };
            return Err(error.suggest(path, self.changes.keys()));
        };
        let content = telling
            .change
            .new
            .and_then(|(_, file)| file.blob.text())
            .unwrap_or_default();
        let lines = excerpt::select(telling.change.path(), content, &call.arguments)?;
        let view = self
            .changes
            .get_mut(path)
            .and_then(|telling| telling.take(&lines))
            .ok_or_else(|| {
                Error::new(format!("no change to {path} is left to show here")).help(
                    "it is unchanged there, or an earlier call showed it; `code()` quotes it again",
                )
            })?;
        self.snippet("diff.md", &view)
    }

    fn code(&mut self, path: &str, call: &Call) -> Result<String> {
        let Some((path, file)) = self.unit.files.entry(path) else {
            return Err(Error::new(format!("this lesson has no file {path}"))
                .suggest(path, self.unit.files.paths()));
        };
        let content = file.blob.text().ok_or_else(|| {
            Error::new(format!("{path} is not UTF-8 text")).help("link to it instead")
        })?;
        let lines = excerpt::select(path, content, &call.arguments)?;
        let quoted: Vec<&str> = content.lines().take(lines.end).skip(lines.start).collect();
        let whole = lines == WHOLE;
        // A part does not say where it goes or what it replaces, so its change is still to be told.
        if let Some(telling) = self.changes.get_mut(path.as_str()).filter(|_| whole) {
            telling.quoted();
        }
        let view = serde_json::json!({
            "path": path,
            "language": language(path),
            "whole": whole,
            "first": lines.start + 1,
            "last": lines.start + quoted.len(),
            "code": quoted.iter().map(|line| script::display(line.as_bytes()) + "\n").collect::<String>(),
        });
        self.snippet("code.md", &view)
    }

    fn output(&self, name: &str) -> Result<String> {
        let outcomes = &self.material.verdicts[self.lesson.number - 1]
            .lesson
            .outcomes;
        let Some((check, outcome)) = self
            .unit
            .checks
            .iter()
            .zip(outcomes)
            .find(|(check, _)| check.name == name)
        else {
            return Err(Error::new(format!("this lesson has no check `{name}`"))
                .suggest(name, self.unit.checks.iter().map(|check| &check.name)));
        };
        let mut earlier = self
            .unit
            .checks
            .iter()
            .take_while(|other| other.name != name);
        if let Some(last) = earlier
            .find(|other| other.fails.is_some() && other.skip.is_none())
            .filter(|_| check.skip.is_none())
        {
            return Err(Error::new(format!(
                "the check `{name}` never runs: checks stop after `{}`, which must fail",
                last.name
            ))
            .help("put the check that fails last"));
        }
        let output = check
            .mask
            .iter()
            .flat_map(|pattern| Regex::new(pattern))
            .fold(outcome.output.clone(), mask);
        let view = serde_json::json!({
            "command": check.command_line(),
            "status": outcome.status,
            "exit_code": outcome.exit_code,
            "output": output.trim_start_matches('\n').trim_end().replace('\r', "\n"),
        });
        self.snippet("output.md", &view)
    }

    fn link(&self, slug: &str) -> Result<String> {
        let lessons = &self.material.assembler.course.lessons;
        let index = course::select(
            slug,
            lessons
                .iter()
                .map(|lesson| (lesson.number, lesson.slug.as_str())),
        )?;
        let context = self
            .context
            .clone()
            .with("target", &self.material.views[index]);
        Ok(self
            .material
            .assembler
            .templates
            .render("link.md", &context)?
            .trim()
            .to_owned())
    }
}

/// Hides each match, or its first group if it has one.
fn mask(output: String, pattern: Regex) -> String {
    let hide = |found: &Captures| {
        let all = found.get_match();
        let part = found.get(1).unwrap_or(all);
        let shown = if part.is_empty() { "" } else { "[…]" };
        [
            &output[all.start()..part.start()],
            shown,
            &output[part.end()..all.end()],
        ]
        .concat()
    };
    pattern.replace_all(&output, hide).into_owned()
}

//! Markdown with calls in it, where code and heading ids are literal.
//!
//! Tera first leaves a marker for each call, and the answers are put in afterwards. So quoted code
//! never meets Tera, and calls are answered in the order in which a reader meets them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use pulldown_cmark::{Event, Options, Parser, Tag};
use tera::{Kwargs, State, Value};

use super::{Context, Templates};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::text::Text;

/// Stands in for a literal `{`. One byte too, so positions in errors stay right.
const BRACE: char = '\u{1}';
/// On both sides of a call's number.
const MARKER: char = '\u{2}';
const NAME: &str = "the lesson's text";

#[derive(Clone)]
pub struct Call {
    pub function: &'static str,
    pub arguments: BTreeMap<String, String>,
}

impl Templates {
    /// Renders `text`, in which each of `functions` is answered by `answer`.
    pub fn render_prose(
        &self,
        text: &Text,
        context: &Context,
        functions: &[&'static str],
        mut answer: impl FnMut(&Call) -> Result<String>,
    ) -> Result<String> {
        if let Some(at) = text.content.find([BRACE, MARKER]) {
            return Err(Error::new("the text holds a control character")
                .at(text.span(at..at + 1))
                .help("delete it"));
        }
        let (templates, calls) = self.with_prose(text, functions, None)?;
        let marked = templates.render(NAME, context)?.replace(BRACE, "{");
        let calls = calls.lock().unwrap_or_else(PoisonError::into_inner);
        let mut out = String::new();
        let mut pieces = marked.split(MARKER);
        while let Some(piece) = pieces.next() {
            out += piece;
            let Some(number) = pieces.next() else { break };
            let Some((number, call)) = number
                .parse()
                .ok()
                .and_then(|n: usize| Some((n, calls.get(n)?)))
            else {
                return Err(Error::new("a filter changed the result of a call")
                    .within(&text.name)
                    .help("use the call without it"));
            };
            let answer = answer(call)
                .map_err(|error| self.locate(error, text, context, functions, number))?;
            push_indented(&mut out, &answer);
            limits::TEXT.check(
                out.len() as u64,
                format_args!("the page made from {}", text.name),
            )?;
        }
        Ok(out)
    }

    /// These templates and `text`, with functions that record their calls or stop at number `stop`.
    fn with_prose(
        &self,
        text: &Text,
        functions: &[&'static str],
        stop: Option<usize>,
    ) -> Result<(Self, Arc<Mutex<Vec<Call>>>)> {
        let mut templates = self.clone();
        let calls = Arc::new(Mutex::new(Vec::new()));
        for &function in functions {
            let calls = Arc::clone(&calls);
            templates
                .tera
                .register_function(function, move |given: Kwargs, _: &State| {
                    let mut calls = calls.lock().unwrap_or_else(PoisonError::into_inner);
                    if stop == Some(calls.len()) {
                        return Err(tera::Error::message("stopped"));
                    }
                    let arguments = given.iter().map(|(name, value)| {
                        (name.to_string(), value.to_string().replace(BRACE, "{"))
                    });
                    calls.push(Call {
                        function,
                        arguments: arguments.collect(),
                    });
                    Ok(Value::from(format!("{MARKER}{}{MARKER}", calls.len() - 1)))
                });
        }
        templates.add(vec![(NAME.to_owned(), text.clone())], protect)?;
        Ok((templates, calls))
    }

    /// Renders again and stops at the call, to learn from Tera where it stands.
    fn locate(
        &self,
        error: Error,
        text: &Text,
        context: &Context,
        functions: &[&'static str],
        call: usize,
    ) -> Error {
        let Ok((templates, _)) = self.with_prose(text, functions, Some(call)) else {
            return error;
        };
        let stopped = templates.tera.render(NAME, &context.0).err();
        match stopped.as_ref().map(tera::Error::kind) {
            Some(tera::ErrorKind::RenderingError(report)) if report.filename() == NAME => {
                error.at(text.span(report.span().range.clone()))
            }
            _ => error.within(&text.name),
        }
    }
}

/// Hides from Tera every `{` in code, and the one that opens a heading's `{#id}`.
fn protect(markdown: &str) -> String {
    let mut bytes = markdown.as_bytes().to_vec();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_FOOTNOTES).into_offset_iter() {
        let piece = &markdown[range.clone()];
        let braces: Vec<usize> = match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => {
                piece.match_indices('{').map(|(at, _)| at).collect()
            }
            Event::Start(Tag::Heading { .. }) => piece
                .rfind("{#")
                .filter(|at| !piece[at + 2..].contains("#}"))
                .into_iter()
                .collect(),
            _ => continue,
        };
        braces
            .into_iter()
            .for_each(|at| bytes[range.start + at] = BRACE as u8);
    }
    String::from_utf8(bytes).expect("one ASCII byte was swapped for another")
}

/// Keeps a block inside the list item or quotation that its call stood in.
fn push_indented(out: &mut String, block: &str) {
    if !block.contains('\n') {
        return out.push_str(block);
    }
    let line = &out[out.rfind('\n').map_or(0, |at| at + 1)..];
    let opens_container = |c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit();
    let indent: String = match line.chars().all(opens_container) {
        true => line
            .chars()
            .map(|c| if "\t>".contains(c) { c } else { ' ' })
            .collect(),
        false => String::new(),
    };
    *out += &block.replace('\n', &format!("\n{indent}"));
}

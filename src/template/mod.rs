//! Tera, with errors that point at the template's line. No other module knows Tera.

mod conditions;
mod prose;

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use tera::{ErrorKind, Kwargs, State, Tera, TeraResult};

pub use prose::Call;

use crate::diagnostic::{Error, Result};
use crate::text::Text;
use crate::{limits, markdown};

/// The values that a template can use. Cheap to clone.
#[derive(Clone, Default)]
pub struct Context(tera::Context);

impl Context {
    pub fn with(mut self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Self {
        self.0.insert(name, value);
        self
    }

    /// Adds each field of a struct or map under its own name.
    pub fn with_fields(mut self, fields: &impl Serialize) -> Self {
        self.0
            .extend(tera::Context::from_serialize(fields).expect("a struct or a map"));
        self
    }
}

/// A set of templates that can include and extend one another by name.
#[derive(Clone)]
pub struct Templates {
    tera: Tera,
    sources: HashMap<String, std::sync::Arc<Source>>,
}

struct Source {
    text: Text,
    tags: conditions::Tags,
}

impl Templates {
    /// Nothing is escaped unless a filter is used.
    pub fn plain(sources: impl IntoIterator<Item = (String, Text)>) -> Result<Self> {
        Self::new(sources, &[])
    }

    /// Values are escaped in templates whose names end in `.html`.
    pub fn html(sources: impl IntoIterator<Item = (String, Text)>) -> Result<Self> {
        Self::new(sources, &[".html"])
    }

    fn new(
        sources: impl IntoIterator<Item = (String, Text)>,
        escaped: &[&'static str],
    ) -> Result<Self> {
        let mut tera = Tera::new();
        tera.autoescape_on(escaped.iter().copied());
        let filters = [
            ("text", markdown::text as fn(&str) -> String),
            ("cell", markdown::cell),
            ("code", markdown::code),
            ("url", markdown::url),
        ];
        for (name, filter) in filters {
            tera.register_filter(name, move |value: &tera::Value, _: Kwargs, _: &State| {
                filter(&value.to_string())
            });
        }
        tera.register_filter("fence", |value: &str, arguments: Kwargs, _: &State| {
            TeraResult::Ok(markdown::fence(
                value,
                arguments.get("language")?.unwrap_or("text"),
            ))
        });
        tera.register_function("range", range);
        let mut templates = Self {
            tera,
            sources: HashMap::new(),
        };
        templates.add(sources.into_iter().collect(), str::to_owned)?;
        Ok(templates)
    }

    /// `prepare` gives what Tera reads in place of each text, with every position unchanged.
    fn add(&mut self, sources: Vec<(String, Text)>, prepare: fn(&str) -> String) -> Result<()> {
        let mut prepared = Vec::new();
        for (name, text) in sources {
            let content = prepare(&text.content);
            let tags = conditions::Tags::scan(&content);
            self.sources
                .insert(name.clone(), Source { text, tags }.into());
            prepared.push((name, content));
        }
        let added = self.tera.add_raw_templates(prepared);
        added.map_err(|error| self.explain(&error, None))
    }

    pub fn render(&self, name: &str, context: &Context) -> Result<String> {
        self.check_conditions(name, context)?;
        STEPS.set(0);
        let mut output = Bounded(Vec::new());
        let rendered = self.tera.render_to(name, &context.0, &mut output);
        let what = format_args!("the output of the template {name}");
        limits::TEXT
            .check(output.0.len() as u64, what)
            .map_err(|error| error.help("look for a loop that runs too long"))?;
        rendered.map_err(|error| self.explain(&error, Some(name)))?;
        Ok(String::from_utf8_lossy(&output.0).into_owned())
    }

    fn explain(&self, error: &tera::Error, rendering: Option<&str>) -> Error {
        const HINT: &str = "fix the template; to print `{{`, `{%` or `{#` itself, put it between `{% raw %}` and `{% endraw %}`";
        let file = |name: &str| self.sources.get(name).map(|source| &source.text);
        let (message, text, range) = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => (
                report.message().to_owned(),
                file(report.filename()),
                Some(report.span().range.clone()),
            ),
            other => match Self::located(&other.to_string(), &file) {
                Some((message, text, at)) => (message, Some(text), Some(at..at)),
                None => (other.to_string(), rendering.and_then(file), None),
            },
        };
        let error = match (text, range) {
            (Some(text), Some(range)) => Error::new(message).at(text.span(range)),
            (Some(text), None) => Error::new(message).within(&text.name),
            (None, _) => Error::new(message),
        };
        error.help(HINT)
    }

    /// Tera reports unknown filters, functions and includes only as text.
    fn located<'a>(
        report: &str,
        file: &dyn Fn(&str) -> Option<&'a Text>,
    ) -> Option<(String, &'a Text, usize)> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"error: (.+)\n *--> (.+):([0-9]+):([0-9]+)").expect("valid pattern")
        });
        let (_, [message, name, line, column]) = PLACE.captures(report)?.extract();
        let text = file(name)?;
        let above = text
            .content
            .split_inclusive('\n')
            .take(line.parse::<usize>().ok()?.checked_sub(1)?);
        let start: usize = above.map(str::len).sum();
        let (offset, _) = text.content[start..]
            .char_indices()
            .nth(column.parse::<usize>().ok()?.checked_sub(1)?)?;
        Some((message.to_owned(), text, start + offset))
    }
}

thread_local! {
    /// How many numbers `range` has given in the render under way.
    static STEPS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// Tera limits each range, but nested ones can still run for hours without printing anything.
fn range(arguments: Kwargs, _: &State) -> TeraResult<Vec<i64>> {
    let start = arguments.get::<i64>("start")?.unwrap_or(0);
    let end = arguments.must_get::<i64>("end")?;
    let step = arguments.get::<usize>("step_by")?.unwrap_or(1).max(1);
    let numbers = (start..end).step_by(step);
    STEPS.set(STEPS.get().saturating_add(numbers.size_hint().0 as u64));
    let within = limits::STEPS.check(STEPS.get(), "the length of this template's ranges together");
    within.map_err(|error| tera::Error::message(error.message()))?;
    Ok(numbers.collect())
}

/// Stops a render as soon as it has passed the limit.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() as u64 > limits::TEXT.get() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

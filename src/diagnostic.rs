//! Errors as people read them: a sentence, the lines it is about, and what to do next.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How much of a line is kept on either side of a span, so a minified file gives a short error.
const EXCERPT: usize = 400;

#[derive(Debug, Clone)]
pub struct Error(Box<Parts>);

#[derive(Debug, Clone, Default)]
struct Parts {
    message: String,
    spans: Vec<Span>,
    notes: Vec<String>,
    hints: Vec<String>,
}

/// A place in a file, with a copy of its line.
#[derive(Debug, Clone)]
pub struct Span {
    file: String,
    line: usize,
    text: String,
    range: Range<usize>,
    label: Option<String>,
}

impl Span {
    /// Points at the first line of `range`. Any range will do: it is clamped to the content.
    pub fn new(file: impl Display, content: &[u8], range: Range<usize>) -> Self {
        let start = range.start.min(content.len());
        let line_start = memchr::memrchr(b'\n', &content[..start]).map_or(0, |at| at + 1);
        let line_end =
            memchr::memchr(b'\n', &content[start..]).map_or(content.len(), |at| start + at);
        let end = range.end.clamp(start, line_end.min(start + EXCERPT));
        let piece =
            |range: Range<usize>| String::from_utf8_lossy(&content[range]).replace('\r', "");
        let before = piece(line_start.max(start.saturating_sub(EXCERPT))..start);
        let (marked, after) = (piece(start..end), piece(end..line_end.min(end + EXCERPT)));
        Self {
            file: file.to_string(),
            line: memchr::memchr_iter(b'\n', &content[..start]).count() + 1,
            range: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
            label: None,
        }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            message: message.into(),
            ..Parts::default()
        }))
    }

    /// The first span is the fault; later ones are context.
    pub fn at(mut self, span: Span) -> Self {
        // Text pasted from a page or a terminal can look right and not be.
        let unseen = [
            ('\u{a0}', "a no-break space"),
            ('\u{200b}', "a zero-width space"),
            ('\x1b', "terminal colour codes"),
        ];
        if let Some((_, name)) = unseen
            .iter()
            .find(|(character, _)| span.text.contains(*character))
        {
            self.0
                .notes
                .push(format!("line {} has {name} in it", span.line));
        }
        self.0.spans.push(span);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// Adds "did you mean" when one of `known` is close to `given`, and lists them otherwise.
    pub fn suggest<S: AsRef<str>>(self, given: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let names = known.iter().map(AsRef::as_ref);
        match nearest(given, names.clone()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of: {}", listing(names, ", "))),
        }
    }

    /// Says whose fault this is, such as a lesson's, in front of the message.
    pub fn within(mut self, subject: impl Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The report with terminal colours; `Display` gives it without.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let Parts {
            message,
            spans,
            notes,
            hints,
        } = &*self.0;
        let snippets = spans.iter().enumerate().map(|(index, span)| {
            let kind = match index {
                0 => AnnotationKind::Primary,
                _ => AnnotationKind::Context,
            };
            Snippet::source(&span.text)
                .path(&span.file)
                .line_start(span.line)
                .annotation(kind.span(span.range.clone()).label(span.label.as_deref()))
        });
        let group = Group::with_title(Level::ERROR.primary_title(message))
            .elements(snippets)
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(hints.iter().map(|hint| Level::HELP.message(hint)));
        renderer.render(&[group])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}

/// The one of `known` that `given` is most likely a slip for.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given: String = given.to_lowercase().chars().take(200).collect();
    let tolerance = given.chars().count().div_ceil(3);
    known
        .into_iter()
        .map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, name)| name)
}

/// Joins names for a message, cutting a long list short.
pub fn listing<S: Display>(names: impl IntoIterator<Item = S>, separator: &str) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(20).map(|n| n.to_string()).collect();
    match names.count() {
        0 => {}
        more => shown.push(format!("and {more} more")),
    }
    shown.join(separator)
}

/// Turns a failed file operation into "cannot VERB PATH: why".
pub trait Cannot<T> {
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Display> Cannot<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|why| Error::new(format!("cannot {verb} {}: {why}", path.as_ref().display())))
    }
}

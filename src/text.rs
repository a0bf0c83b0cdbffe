//! The files that authors write by hand: manifests, templates and lesson text.

use std::fmt::Display;
use std::ops::Range;

use crate::diagnostic::{Error, Result, Span};
use crate::limits;

/// Decoded text with LF line endings and a final newline, however it was saved.
#[derive(Debug, Clone)]
pub struct Text {
    /// The file's path, as errors show it.
    pub name: String,
    pub content: String,
}

impl Text {
    pub fn decode(name: impl Display, bytes: &[u8]) -> Result<Self> {
        limits::TEXT.check(bytes.len() as u64, format_args!("the size of {name}"))?;
        let (decoded, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let mut content = decoded.replace("\r\n", "\n").replace('\r', "\n");
        if !content.is_empty() && !content.ends_with('\n') {
            content.push('\n');
        }
        let text = Self {
            name: name.to_string(),
            content,
        };
        let fault = text.content.find(if malformed { '\u{fffd}' } else { '\0' });
        match fault {
            None => Ok(text),
            Some(at) => Err(Error::new(format!("{name} is not UTF-8 text"))
                .at(text.span(at..at))
                .help("save it as UTF-8")),
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(&self.name, self.content.as_bytes(), range)
    }

    /// The first place where `needle` stands.
    pub fn find(&self, needle: &str) -> Option<Span> {
        let at = self.content.find(needle)?;
        Some(self.span(at..at + needle.len()))
    }
}

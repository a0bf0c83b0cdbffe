//! A patch file as lines, whatever the way it was saved.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

use crate::diagnostic::{Error, Result, Span};

pub struct Source<'a> {
    name: &'a str,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, saved: &'a [u8]) -> Result<Self> {
        // Without a UTF-16 mark the bytes are kept: a patch may change a file in any encoding.
        let mut bytes = match Encoding::for_bom(saved) {
            Some((encoding, mark)) if encoding != UTF_8 => {
                let text =
                    encoding.decode_without_bom_handling_and_without_replacement(&saved[mark..]);
                let damaged =
                    || Error::new(format!("{name} is damaged UTF-16")).help("save it as UTF-8");
                Cow::Owned(text.ok_or_else(damaged)?.into_owned().into_bytes())
            }
            Some((_, mark)) => Cow::Borrowed(&saved[mark..]),
            None => Cow::Borrowed(saved),
        };
        let lines = || super::lines::split(&bytes);
        let header =
            lines().find(|line| line.starts_with(b"diff --git ") || line.starts_with(b"+++ "));
        if header.is_some_and(|line| line.ends_with(b"\r\n")) {
            let mut converted = Vec::with_capacity(bytes.len());
            for line in lines() {
                let line = line.strip_suffix(b"\n").unwrap_or(line);
                converted.extend(line.strip_suffix(b"\r").unwrap_or(line));
                converted.push(b'\n');
            }
            bytes = Cow::Owned(converted);
        }
        if memchr::memchr(b'\n', &bytes).is_none() && bytes.trim_ascii().contains(&b'\r') {
            return Err(Error::new(format!("the lines of {name} end in CR alone"))
                .help("save it with LF line endings"));
        }
        // Only a `\` line says that a file has no final newline.
        if bytes.last().is_some_and(|last| *last != b'\n') {
            bytes.to_mut().push(b'\n');
        }
        Ok(Self { name, bytes })
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            source: self,
            offset: 0,
        }
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.name, &self.bytes, range.clone())
    }
}

#[derive(Clone)]
pub struct Line<'a> {
    /// With its newline.
    pub full: &'a [u8],
    /// Without it.
    pub text: &'a [u8],
    pub at: Range<usize>,
}

impl<'a> Line<'a> {
    pub fn after(&self, prefix: &str) -> Option<&'a [u8]> {
        self.text.strip_prefix(prefix.as_bytes())
    }

    pub fn starts(&self, prefix: &str) -> bool {
        self.after(prefix).is_some()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    pub source: &'a Source<'a>,
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<Line<'a>> {
        self.clone().next()
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(&Line) -> bool) -> Option<Line<'a>> {
        let line = self.peek().filter(wanted)?;
        self.offset += line.full.len();
        Some(line)
    }

    pub fn error(&self, line: &Line, message: impl Into<String>) -> Error {
        self.locate(line, Error::new(message))
    }

    pub fn locate(&self, line: &Line, error: Error) -> Error {
        error.at(self.source.span(&line.at))
    }
}

impl<'a> Iterator for Cursor<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let rest = &self.source.bytes[self.offset..];
        let length = memchr::memchr(b'\n', rest)?;
        let at = self.offset..self.offset + length;
        self.offset += length + 1;
        Some(Line {
            full: &rest[..=length],
            text: &rest[..length],
            at,
        })
    }
}

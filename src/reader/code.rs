//! Coloured lines as HTML. Line numbers, diff marks and prompts come from the style sheet, so they
//! are never part of what is copied.

use std::borrow::Cow;

use super::colour::{FUNCTION, KEYWORD, PLAIN, Painter, TYPE};

/// Set in the class of a byte within a changed word.
pub const MARKED: u8 = 0x80;

/// A text with a class for each of its bytes.
#[derive(Default)]
pub struct Painted<'a> {
    pub text: Cow<'a, str>,
    classes: Vec<u8>,
}

/// One line, without its ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub classes: &'a [u8],
}

impl<'a> Painted<'a> {
    pub fn new(painter: &mut Painter, language: &str, text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self {
            classes: painter.paint(language, &text),
            text,
        }
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut start = 0;
        let line = |whole: &'_ str| {
            let kept = start..start + whole.trim_end_matches(['\r', '\n']).len();
            start += whole.len();
            Line {
                text: &self.text[kept.clone()],
                classes: &self.classes[kept],
            }
        };
        self.text.split_inclusive('\n').map(line).collect()
    }
}

impl Line<'_> {
    /// Writes it with a newline.
    pub fn write(&self, out: &mut String) {
        let mut at = 0;
        for part in self.classes.chunk_by(|a, b| a & MARKED == b & MARKED) {
            let is_marked = part[0] & MARKED != 0;
            out.push_str(if is_marked { "<mark>" } else { "" });
            for run in part.chunk_by(u8::eq) {
                let text = &self.text[at..at + run.len()];
                at += run.len();
                // The commonest classes are bare tags, which makes a site a fifth smaller.
                let (open, close) = match run[0] & !MARKED {
                    PLAIN => ("", ""),
                    KEYWORD => ("<b>", "</b>"),
                    FUNCTION => ("<i>", "</i>"),
                    TYPE => ("<u>", "</u>"),
                    class => {
                        out.push_str("<i class=");
                        out.push(class.into());
                        (">", "</i>")
                    }
                };
                out.push_str(open);
                escape(out, text);
                out.push_str(close);
            }
            out.push_str(if is_marked { "</mark>" } else { "" });
        }
        out.push('\n');
    }
}

/// Writes text that stands between tags. A browser would take a CR for the end of a line.
pub fn escape(out: &mut String, text: &str) {
    let _ = match text.as_bytes().contains(&b'\r') {
        true => pulldown_cmark_escape::escape_html_body_text(out, &text.replace('\r', "␍")),
        false => pulldown_cmark_escape::escape_html_body_text(out, text),
    };
}

//! The fenced blocks of a lesson's text: code, hunks and commands with their output.

use super::code::{Painted, escape};
use super::colour::Painter;
use super::diff;
use crate::patch::lines::Kind;

/// `info` is a language, `console`, or `diff` and then a language.
pub fn render(painter: &mut Painter, info: &str, text: &str) -> String {
    let mut words = info.split([' ', ',']);
    let (first, second) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let changed = (first == "diff").then(|| hunk(painter, second, text));
    let (class, body) = match changed.flatten() {
        Some(lines) => ("diff", lines),
        None if first == "console" => ("console", console(text)),
        None => {
            let mut body = String::new();
            let painted = Painted::new(painter, first, text);
            (painted.lines().iter()).for_each(|line| line.write(&mut body));
            ("source", body)
        }
    };
    format!("<pre class=\"{class}\" translate=\"no\"><code>{body}</code></pre>")
}

/// Commands, which start with `$ `, and what they printed.
fn console(text: &str) -> String {
    let mut out = String::new();
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        let Some(mut command) = line.strip_prefix("$ ") else {
            escape(&mut out, line);
            continue;
        };
        out += "<kbd>";
        escape(&mut out, command);
        while command.ends_with("\\\n") {
            command = lines.next().unwrap_or_default();
            escape(&mut out, command);
        }
        out += "</kbd>";
    }
    out
}

/// `None` unless it is the lines of one hunk, with no header.
fn hunk(painter: &mut Painter, language: &str, text: &str) -> Option<String> {
    let (mut kinds, mut old, mut new) = (Vec::new(), String::new(), String::new());
    for line in text.lines() {
        let (kind, code) = match line.split_at_checked(line.len().min(1))? {
            ("+", code) => (Kind::Added, code),
            ("-", code) => (Kind::Removed, code),
            (" " | "", code) => (Kind::Same, code),
            _ => return None,
        };
        for (side, lacks) in [(&mut old, Kind::Added), (&mut new, Kind::Removed)] {
            if kind != lacks {
                side.extend([code, "\n"]);
            }
        }
        kinds.push(kind);
    }
    // Only removed lines are shown from the old side.
    let removes = kinds.contains(&Kind::Removed);
    let old = Painted::new(painter, if removes { language } else { "" }, old);
    let new = Painted::new(painter, language, new);
    Some(diff::render(&kinds, &old.lines(), &new.lines()))
}

//! Results go to stdout; progress and errors to stderr, coloured only on a terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};

use crate::diagnostic::{Cannot, Error, Result};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const BUSY: Style = AnsiColor::Cyan.on_default();

/// Writes exact bytes. A reader that has seen enough, such as `head`, is no error.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write to", "standard output"),
    }
}

/// One line of a result.
pub fn say(line: impl Display) -> Result<()> {
    write(format!("{line}\n").as_bytes())
}

/// One line of progress.
pub fn note(line: impl Display) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

/// A line of progress in cargo's manner: a coloured word, then the rest.
pub fn status(style: Style, word: &str, rest: impl Display) {
    let style = style.bold();
    note(format_args!("{style}{word:>10}{style:#} {rest}"));
}

pub fn error(error: &Error) {
    note(error.styled());
}

pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// "1 lesson", "2 lessons".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path as short as the current folder allows.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir()
        .and_then(dunce::canonicalize)
        .unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(rest) if rest.as_os_str().is_empty() => ".".to_owned(),
        rest => rest.unwrap_or(path).display().to_string(),
    }
}

//! Markdown as the generated pages use it: keeping text literal, and finding links and headings.

use std::collections::HashMap;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_HEADING_ATTRIBUTES);

/// One line that reads as `text` does. Only `code spans` keep their meaning.
pub fn text(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut out = String::with_capacity(line.len());
    // Alternate pieces are code if every backtick has its partner.
    let paired = line.matches('`').count() % 2 == 0 && !line.contains("``");
    for (index, piece) in line.split('`').enumerate() {
        if index > 0 {
            out += if paired { "`" } else { "\\`" };
        }
        if paired && index % 2 == 1 {
            out += piece;
            continue;
        }
        for (at, c) in piece.char_indices() {
            let (before, after) = (&piece[..at], &piece[at + c.len_utf8()..]);
            let special = match c {
                '_' => {
                    !(before.ends_with(char::is_alphanumeric)
                        && after.starts_with(char::is_alphanumeric))
                }
                '&' => !after.starts_with(' '),
                '-' | '+' | '=' => out.is_empty(),
                '.' | ')' => index == 0 && at > 0 && before.bytes().all(|b| b.is_ascii_digit()),
                // At the end of a heading, braces would be its attributes.
                '}' => after.is_empty(),
                _ => "\\*[]<>#~".contains(c),
            };
            match c {
                '<' => out += "&lt;",
                '>' => out += "&gt;",
                _ => out.extend(special.then_some('\\').into_iter().chain([c])),
            }
        }
    }
    out
}

/// Markdown made safe for one cell of a table.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|").replace('\n', " ")
}

fn backticks_around(content: &str, least: usize) -> String {
    let longest = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn code(content: &str) -> String {
    let ticks = backticks_around(content, 1);
    let pad = if content.contains('`') || content.is_empty() {
        " "
    } else {
        ""
    };
    format!(
        "{ticks}{pad}{}{pad}{ticks}",
        content.replace(['\r', '\n'], " ")
    )
}

/// A block that stays closed whatever fences are in `content`.
pub fn fence(content: &str, info: &str) -> String {
    let ticks = backticks_around(content, 3);
    let end = if content.ends_with('\n') || content.is_empty() {
        ""
    } else {
        "\n"
    };
    format!(
        "{ticks}{}\n{content}{end}{ticks}",
        info.replace(['`', '\n'], "")
    )
}

/// A path as a link's destination.
pub fn url(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}

pub struct Heading {
    pub range: Range<usize>,
    pub level: usize,
    pub text: String,
    /// Its `{#id}`, or else the anchor that GitHub would give it.
    pub id: String,
}

pub fn headings(markdown: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut events = Parser::new_ext(markdown, OPTIONS).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::Heading { level, id, .. }) = event else {
            continue;
        };
        let inside = events.by_ref().map(|(event, _)| event);
        let text: String = inside
            .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))))
            .filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            })
            .collect();
        let mut id = id.map_or_else(|| anchor(&text), |id| id.into_string());
        let earlier = uses
            .entry(id.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        if *earlier > 0 {
            id = format!("{id}-{earlier}");
        }
        headings.push(Heading {
            range,
            level: level as usize,
            text,
            id,
        });
    }
    headings
}

fn anchor(heading: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    heading
        .trim()
        .to_lowercase()
        .chars()
        .filter(kept)
        .collect::<String>()
        .replace(' ', "-")
}

/// Whether a link has a scheme or a host, and so leads out of the series.
pub fn is_external(target: &str) -> bool {
    target.starts_with("//")
        || target
            .split(['/', '#', '?'])
            .next()
            .is_some_and(|first| first.contains(':'))
}

/// The path that a relative link (without its fragment) on `page` leads to, unless it leaves the top.
pub fn resolve(page: &str, target: &str) -> Option<String> {
    let target = percent_decode_str(target.split('?').next()?).decode_utf8_lossy();
    let mut parts: Vec<&str> = page.split('/').collect();
    if !target.is_empty() {
        parts.pop();
    }
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!target.starts_with('/')).then(|| parts.join("/"))
}

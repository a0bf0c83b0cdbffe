//! The HTML that authors write inside Markdown.
//!
//! None of it is passed on. Harmless tags are written anew from the lists here, and anything else
//! is shown as the text it is, which is also right for a bare `Vec<String>`.

use html5gum::{Token, Tokenizer};
use pulldown_cmark_escape::escape_html;

use super::addresses::Addresses;
use super::code::escape;

const PAIRED: &str = "a abbr b blockquote caption center cite code dd del details div dl dt em \
    figcaption figure h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre q rp rt ruby s samp small span \
    strong sub summary sup table tbody td tfoot th thead tr u ul var";
const SINGLE: &str = "br hr img wbr";
const ATTRIBUTES: &str = "align alt colspan dir height id lang name open rowspan start title width";
/// Tags that would leave more than this many open are shown as text.
const DEPTH: usize = 100;

fn listed(list: &'static str, name: &[u8]) -> Option<&'static str> {
    list.split(' ').find(|known| known.as_bytes() == name)
}

/// The raw HTML of one page.
pub struct Markup<'a> {
    addresses: &'a Addresses<'a>,
    page: &'a str,
    /// So that a stray closing tag cannot end part of the reader's own page.
    open: Vec<&'static str>,
}

impl<'a> Markup<'a> {
    pub fn new(addresses: &'a Addresses, page: &'a str) -> Self {
        Self {
            addresses,
            page,
            open: Vec::new(),
        }
    }

    /// The safe form of `raw`, or `None` if it is to be shown as text.
    pub fn rewrite(&mut self, raw: &str) -> Option<String> {
        let (mut out, mut open) = (String::new(), self.open.clone());
        for Ok(token) in Tokenizer::new(raw) {
            match token {
                Token::StartTag(tag) => {
                    let paired = listed(PAIRED, &tag.name);
                    let name = paired.or(listed(SINGLE, &tag.name))?;
                    let attributes = tag.attributes.iter();
                    let attributes = attributes.map(|(key, value)| (&key[..], &value[..]));
                    self.start(&mut out, name, attributes)?;
                    open.extend(paired);
                }
                Token::EndTag(tag) => {
                    let name = listed(PAIRED, &tag.name).or(listed(SINGLE, &tag.name))?;
                    if let Some(at) = open.iter().rposition(|open| *open == name) {
                        out += &closing(open.drain(at..));
                    }
                }
                Token::String(text) => escape(&mut out, &String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        if open.len() > DEPTH {
            return None;
        }
        self.open = open;
        Some(out)
    }

    fn start<'t>(
        &self,
        out: &mut String,
        tag: &str,
        attributes: impl Iterator<Item = (&'t [u8], &'t [u8])>,
    ) -> Option<()> {
        out.extend(["<", tag]);
        for (name, value) in attributes {
            let value = String::from_utf8_lossy(value).into_owned();
            let kept = match (tag, name) {
                ("a", b"href") => Some("href").zip(self.addresses.link(self.page, &value)),
                ("img", b"src") => Some(("src", self.addresses.image(self.page, &value)?)),
                // A picture's name would hide the property of `document` that has it.
                ("img", b"name") => None,
                _ => listed(ATTRIBUTES, name).zip(Some(value)),
            };
            if let Some((name, value)) = kept {
                out.extend([" ", name, "=\""]);
                let _ = escape_html(&mut *out, &value);
                out.push('"');
            }
        }
        out.push('>');
        Some(())
    }

    /// Closes whatever the author left open.
    pub fn finish(self) -> String {
        closing(self.open.into_iter())
    }
}

fn closing(tags: impl DoubleEndedIterator<Item = &'static str>) -> String {
    tags.rev().flat_map(|tag| ["</", tag, ">"]).collect()
}

//! A delivered Markdown page as HTML, with its links leading into the reader.

use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd, html};
use serde::Serialize;

use super::addresses::Addresses;
use super::code::escape;
use super::colour::Painter;
use super::fence;
use super::markup::Markup;
use super::site::Site;
use crate::handout::Handout;
use crate::markdown;

/// A longer paragraph before a block of code is prose, not its caption.
const CAPTION_BYTES: usize = 200;

pub struct Prose {
    pub html: String,
    /// The first is what comes before any heading, and has the id of the page's title.
    pub passages: Vec<Passage>,
}

/// A heading and the words below it, for the sidebar and for search.
#[derive(Serialize, Default)]
pub struct Passage {
    pub id: String,
    pub heading: String,
    #[serde(skip)]
    pub level: usize,
    pub text: String,
    pub code: String,
}

/// Renders the page `name` of a folder of `lesson`.
pub fn render(site: &Site, lesson: usize, handout: &Handout, name: &str) -> Prose {
    let source = handout.files.get(name).and_then(|file| file.blob.text());
    let source = source.unwrap_or_default();
    let (page, addresses) = (format!("{}/{name}", handout.folder), site.addresses());
    let mut writer = Writer {
        site,
        lesson,
        page: &page,
        addresses: &addresses,
        markup: Markup::new(&addresses, &page),
        painter: site.painter(),
        headings: markdown::headings(source).into_iter(),
        events: Vec::new(),
        closers: Vec::new(),
        passages: vec![Passage::default()],
        paragraph: (0, 0),
    };
    let mut events: Vec<Event> = Parser::new_ext(source, markdown::OPTIONS).collect();
    drop_footer(&mut events);
    let mut events = events.into_iter();
    while let Some(event) = events.next() {
        writer.write(event, &mut events);
    }
    let mut html = String::new();
    html::push_html(&mut html, writer.events.into_iter());
    Prose {
        html: html + &writer.markup.finish(),
        passages: writer.passages,
    }
}

/// A README ends in a rule and a line of links to its neighbours, and the reader has its own.
fn drop_footer(events: &mut Vec<Event>) {
    let Some(rule) = events.iter().rposition(|event| *event == Event::Rule) else {
        return;
    };
    let to_index = |event: &Event| matches!(event, Event::Start(Tag::Link { dest_url, .. }) if **dest_url == *"../README.md");
    let end = events[rule..]
        .iter()
        .position(|event| *event == Event::End(TagEnd::Paragraph));
    if end.is_some_and(|end| rule + end + 1 == events.len()) && events[rule..].iter().any(to_index)
    {
        events.truncate(rule);
    }
}

struct Writer<'a> {
    site: &'a Site<'a>,
    lesson: usize,
    page: &'a str,
    addresses: &'a Addresses<'a>,
    markup: Markup<'a>,
    painter: Painter<'a>,
    headings: std::vec::IntoIter<markdown::Heading>,
    events: Vec<Event<'a>>,
    /// What each open link or picture became; `None` if only its words are left.
    closers: Vec<Option<TagEnd>>,
    passages: Vec<Passage>,
    /// Where the last paragraph starts, in `events` and in its passage's text.
    paragraph: (usize, usize),
}

impl<'a> Writer<'a> {
    /// Takes from `rest` whatever belongs to `event` and is not written piece by piece.
    fn write(&mut self, event: Event<'a>, rest: &mut impl Iterator<Item = Event<'a>>) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let heading = self.headings.next().expect("the same parser found it");
                if heading.level == 1 && self.events.is_empty() && self.passages[0].id.is_empty() {
                    // The template shows the title.
                    self.passages[0].id = heading.id;
                    rest.find(|event| matches!(event, Event::End(TagEnd::Heading(_))));
                    return;
                }
                // Written anew, since `{onclick=...}` would become an attribute.
                self.events.push(Event::Start(Tag::Heading {
                    level,
                    id: Some(heading.id.clone().into()),
                    classes: Vec::new(),
                    attrs: Vec::new(),
                }));
                self.passages.push(Passage {
                    id: heading.id,
                    heading: heading.text,
                    level: heading.level,
                    ..Passage::default()
                });
            }
            Event::End(TagEnd::Heading(_)) => {
                self.passage().text.clear();
                self.events.push(event);
            }
            Event::Start(Tag::Paragraph) => {
                self.paragraph = (self.events.len(), self.passage().text.len());
                self.events.push(event);
            }
            Event::Start(Tag::CodeBlock(kind)) => self.code(&kind, &literal(rest)),
            Event::Start(Tag::HtmlBlock) => {
                let raw = literal(rest);
                match self.markup.rewrite(&raw) {
                    Some(safe) => self.html(safe),
                    None => self.code(&CodeBlockKind::Fenced("html".into()), &raw),
                }
            }
            Event::InlineHtml(raw) | Event::Html(raw) => match self.markup.rewrite(&raw) {
                Some(safe) => self.html(safe),
                None => self.write(Event::Text(raw), rest),
            },
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let tag = self.readdress(tag);
                self.closers.push(tag.as_ref().map(Tag::to_end));
                self.events.extend(tag.map(Event::Start));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                (self.events).extend(self.closers.pop().flatten().map(Event::End));
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                self.events.push(event);
                self.labelled("p", "alert", alert(kind));
            }
            Event::Code(code)
                if matches!(&*code, "passed" | "failed" | "not_run")
                    && self.page.ends_with(crate::handout::DELIVERY) =>
            {
                self.labelled("span", &format!("status {code}"), &code);
            }
            Event::Text(ref text) | Event::Code(ref text) => {
                self.passage().text.push_str(text);
                self.events.push(event);
            }
            Event::Start(_) | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                self.events.push(event)
            }
            _ => {
                self.passage().text.push(' ');
                self.events.push(event);
            }
        }
    }

    fn passage(&mut self) -> &mut Passage {
        self.passages.last_mut().expect("never empty")
    }

    fn html(&mut self, html: String) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    /// Writes one of the reader's own words.
    fn labelled(&mut self, tag: &str, class: &str, word: &str) {
        let mut html = format!("<{tag} class=\"{class}\">");
        escape(&mut html, self.site.theme.word(word));
        self.html(format!("{html}</{tag}>"));
    }

    /// A picture that would need the network becomes a link to it.
    fn readdress(&self, mut tag: Tag<'a>) -> Option<Tag<'a>> {
        match &mut tag {
            Tag::Link {
                link_type: LinkType::Email,
                ..
            } => {}
            Tag::Link { dest_url, .. } => {
                *dest_url = self.addresses.link(self.page, dest_url)?.into();
            }
            Tag::Image { dest_url, .. } => match self.addresses.image(self.page, dest_url) {
                Some(source) => *dest_url = source.into(),
                None if self.closers.is_empty() => {
                    return self.readdress(link(dest_url.to_string()));
                }
                None => return None,
            },
            _ => {}
        }
        Some(tag)
    }

    fn code(&mut self, kind: &CodeBlockKind, text: &str) {
        let info = match kind {
            CodeBlockKind::Fenced(info) => info,
            CodeBlockKind::Indented => "",
        };
        let caption = self.take_caption();
        self.html("<figure class=\"code\">".into());
        self.events.extend(caption.into_iter().flatten());
        let block = fence::render(&mut self.painter, info, text);
        self.html(block + "</figure>\n");
        // Of a hunk, only what it adds is news.
        let news = text
            .lines()
            .filter_map(|line| match info.starts_with("diff") {
                true => line.strip_prefix('+'),
                false => Some(line),
            });
        self.passage()
            .code
            .extend(news.flat_map(|line| [line.trim(), " "]));
    }

    /// The paragraph just written, if it only says where in which file the code goes. It is known by
    /// its shape, not its words, since a course may be in any language.
    fn take_caption(&mut self) -> Option<Vec<Event<'a>>> {
        let [.., Event::Text(last), Event::End(TagEnd::Paragraph)] = &self.events[..] else {
            return None;
        };
        let (start, words) = self.paragraph;
        let inside = &self.events[start + 1..self.events.len() - 1];
        let (mut length, mut file) = (0, None);
        for (at, event) in inside.iter().enumerate() {
            length += match event {
                Event::Text(text) if !text.contains(". ") => text.len(),
                Event::Code(code) => {
                    file = file.or_else(|| Some((at, self.addresses.file(self.lesson, code)?)));
                    code.len()
                }
                _ => return None,
            };
        }
        let (at, address) =
            file.filter(|_| length <= CAPTION_BYTES && last.ends_with([':', '：']))?;
        let mut caption = inside.to_vec();
        caption.insert(at + 1, Event::End(TagEnd::Link));
        caption.insert(at, Event::Start(link(address)));
        caption.insert(0, Event::InlineHtml("<figcaption>".into()));
        caption.push(Event::InlineHtml("</figcaption>".into()));
        self.events.truncate(start);
        self.passage().text.truncate(words);
        Some(caption)
    }
}

fn link<'a>(address: String) -> Tag<'a> {
    Tag::Link {
        link_type: LinkType::Inline,
        dest_url: address.into(),
        title: "".into(),
        id: "".into(),
    }
}

/// The rest of a block that holds only text.
fn literal<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let pieces = events.map_while(|event| match event {
        Event::Text(text) | Event::Html(text) => Some(text.into_string()),
        _ => None,
    });
    pieces.collect()
}

fn alert(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "note",
        BlockQuoteKind::Tip => "tip",
        BlockQuoteKind::Important => "important",
        BlockQuoteKind::Warning => "warning",
        BlockQuoteKind::Caution => "caution",
    }
}

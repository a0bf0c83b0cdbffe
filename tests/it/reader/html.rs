//! The reader's pages as a browser would take them.

use std::collections::BTreeMap;

use html5gum::{Token, Tokenizer};
use lessonsmith::markdown;
use percent_encoding::percent_decode_str;

use crate::support::{Project, snapshot};

const VOID: [&str; 7] = ["meta", "link", "input", "img", "br", "hr", "wbr"];

#[derive(Debug, Default)]
pub struct Element {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    pub children: Vec<Element>,
    /// With that of its children.
    pub text: String,
}

impl Element {
    /// Panics unless every tag is closed where it should be.
    pub fn parse(html: &str) -> Self {
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        let mut open = vec![Self::default()];
        let close = |open: &mut Vec<Self>| {
            let done = open.pop().unwrap();
            let parent = open.last_mut().unwrap();
            parent.text += &done.text;
            parent.children.push(done);
        };
        for Ok(token) in Tokenizer::new(html) {
            match token {
                Token::StartTag(tag) => {
                    let attributes = tag.attributes.iter();
                    open.push(Self {
                        tag: text(&tag.name),
                        attributes: attributes.map(|(k, v)| (text(k), text(v))).collect(),
                        ..Self::default()
                    });
                    if VOID.contains(&&*text(&tag.name)) {
                        close(&mut open);
                    }
                }
                Token::EndTag(tag) => {
                    assert_eq!(open.last().unwrap().tag, text(&tag.name), "in:\n{html}");
                    close(&mut open);
                }
                Token::String(string) => open.last_mut().unwrap().text += &text(&string),
                _ => {}
            }
        }
        assert_eq!(open.len(), 1, "in:\n{html}");
        open.remove(0)
    }

    pub fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }

    /// Whatever is below it and matches: tags, `.classes` or `*`, each below the one before.
    pub fn all(&self, selector: &str) -> Vec<&Self> {
        let (first, rest) = selector.split_once(' ').unwrap_or((selector, ""));
        let mut found = Vec::new();
        for child in &self.children {
            let matches = match first.strip_prefix('.') {
                Some(class) => child.get("class").split(' ').any(|own| own == class),
                None => first == "*" || child.tag == first,
            };
            found.extend((matches && rest.is_empty()).then_some(child));
            found.extend(child.all(if matches && !rest.is_empty() {
                rest
            } else {
                selector
            }));
        }
        found
    }

    pub fn texts(&self, selector: &str) -> Vec<&str> {
        let all = self.all(selector).into_iter();
        all.map(|found| found.text.trim_end_matches('\n')).collect()
    }

    /// The address of the first link in the page's own part whose words start so.
    #[track_caller]
    pub fn link(&self, words: &str) -> &str {
        let links = self.all("main a");
        let link = links.iter().find(|link| link.text.starts_with(words));
        link.unwrap_or_else(|| panic!("no link {words:?}"))
            .get("href")
    }
}

/// A page by its path in `dist/reader/`, or by an address from a lesson's page.
pub fn page(project: &Project, address: &str) -> Element {
    let path = address.split(['?', '#']).next().unwrap();
    let path = path.strip_prefix("../").unwrap_or(path);
    Element::parse(&project.read(&format!("dist/reader/{path}")))
}

/// Asserts that no page has a dead link, loads from the network, or can run anything but the reader.
pub fn assert_sound(project: &Project) {
    let files = snapshot(&project.path("dist"));
    let is_page =
        |path: &str| path == "index.html" || path.starts_with("reader/") && path.ends_with(".html");
    let pages: BTreeMap<&str, Element> = (files.iter().filter(|(path, _)| is_page(path)))
        .map(|(path, (bytes, _))| (&**path, Element::parse(str::from_utf8(bytes).unwrap())))
        .collect();
    assert!(pages.len() > 4);
    for (path, page) in &pages {
        assert!(page.all("main script").is_empty(), "{path}");
        for element in page.all("*") {
            let (tag, names) = (&*element.tag, &mut element.attributes.keys());
            assert!(
                !["iframe", "object", "embed", "svg", "style", "form"].contains(&tag),
                "{path}"
            );
            assert!(
                !names.any(|name| name.starts_with("on")),
                "{path}: {element:?}"
            );
            for target in ["href", "src"]
                .iter()
                .flat_map(|name| element.attributes.get(*name))
            {
                if markdown::is_external(target) {
                    assert!(
                        tag == "a" && target.starts_with("https://"),
                        "{path}: {target}"
                    );
                    continue;
                }
                let (to, anchor) = target.split_once('#').unwrap_or((target, ""));
                let to = markdown::resolve(path, to).unwrap();
                assert!(files.contains_key(&to), "{path}: {target} is dead");
                assert!(
                    tag != "a" || is_page(&to) || to.ends_with(".pdf"),
                    "{path}: {target}"
                );
                let anchor = percent_decode_str(anchor).decode_utf8().unwrap();
                let has_anchor = || {
                    pages[&*to]
                        .all("*")
                        .iter()
                        .any(|found| found.get("id") == anchor)
                };
                assert!(
                    anchor.is_empty() || has_anchor(),
                    "{path}: {target} is dead"
                );
            }
        }
    }
}

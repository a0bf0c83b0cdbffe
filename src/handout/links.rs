//! Refuses links in a lesson's text that lead nowhere in the delivered series.

use std::collections::{HashMap, HashSet};

use html5gum::{Token, Tokenizer};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{BrokenLink, Event, LinkType, Parser, Tag};
use rayon::prelude::*;

use super::Delivered;
use crate::diagnostic::{Error, Result};
use crate::markdown;
use crate::text::Text;
use crate::tree::Tree;

pub fn check(lessons: &[Delivered], all: &Tree) -> Result<()> {
    let check = |delivered: &Delivered| {
        let Delivered {
            lesson,
            handout,
            exercise,
            ..
        } = delivered;
        let pages = (lesson.text.as_ref().zip(Some(handout)))
            .into_iter()
            .chain(lesson.task.as_ref().zip(exercise.as_ref()));
        let mut checked = pages.map(|(text, handout)| {
            check_page(&format!("{}/{}", handout.folder, handout.page), text, all)
        });
        checked
            .find_map(Result::err)
            .map(|error| error.within(lesson.label()))
    };
    lessons.par_iter().find_map_first(check).map_or(Ok(()), Err)
}

fn check_page(page: &str, source: &Text, all: &Tree) -> Result<()> {
    let content = |path: &str| {
        all.get(path)
            .and_then(|file| file.blob.text())
            .unwrap_or_default()
    };
    let text = content(page);
    let mut undefined = Vec::new();
    let mut note_undefined = |link: BrokenLink| {
        // `[word]` and `grid[x][y]` are ordinary text.
        if link.link_type != LinkType::Shortcut
            && !text[..link.span.start].ends_with(|c: char| c.is_alphanumeric() || c == ']')
        {
            undefined.push(link.reference.to_string());
        }
        None
    };
    let mut targets = Vec::new();
    for event in
        Parser::new_with_broken_link_callback(text, markdown::OPTIONS, Some(&mut note_undefined))
    {
        match event {
            Event::Start(Tag::Link {
                link_type: LinkType::Email,
                ..
            }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                targets.push(dest_url.to_string())
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                targets.extend(attributes(&html, ["href", "src"]))
            }
            _ => {}
        }
    }
    let locate = |error: Error, written: &[String]| match written
        .iter()
        .find_map(|text| source.find(text))
    {
        Some(span) => error.at(span),
        None => error.note(format!("it is in {page}, and comes from a template")),
    };
    if let Some(name) = undefined.first() {
        let error = Error::new(format!("the link `[{name}]` is not defined"))
            .help(format!("add a line `[{name}]: ADDRESS`"));
        return Err(locate(error, &[format!("][{name}]"), format!("[{name}]")]));
    }
    let mut anchors: HashMap<String, HashSet<String>> = HashMap::new();
    for target in targets
        .iter()
        .filter(|target| !markdown::is_external(target))
    {
        let dead = |why: String| {
            locate(
                Error::new(format!("the link to `{target}` is dead: {why}")),
                &[format!("({target})"), target.clone()],
            )
        };
        let (path, fragment) = target.split_once('#').unwrap_or((target, ""));
        let Some(path) = markdown::resolve(page, path) else {
            return Err(dead("it leaves the series".into())
                .help("link to a file of the lesson, or use `lesson(slug=...)`"));
        };
        if !(all.contains(&path) || all.has_folder(&path) || path.is_empty()) {
            let (folder, _) = page.rsplit_once('/').unwrap_or_default();
            let own = all.subtree(folder);
            return Err(dead(format!("there is no {path}")).suggest(target, own.paths()));
        }
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if !fragment.is_empty() && path.ends_with(".md") {
            let known = anchors.entry(path).or_insert_with_key(|path| {
                let headings = markdown::headings(content(path))
                    .into_iter()
                    .map(|heading| heading.id);
                headings
                    .chain(attributes(content(path), ["id", "name"]))
                    .collect()
            });
            if !known.contains(&*fragment) {
                let mut known: Vec<_> = known.iter().collect();
                known.sort();
                return Err(dead("there is no such heading".into()).suggest(&fragment, known));
            }
        }
    }
    Ok(())
}

/// The values that HTML tags give these attributes.
fn attributes(html: &str, names: [&str; 2]) -> Vec<String> {
    let mut values = Vec::new();
    for Ok(token) in Tokenizer::new(html) {
        let Token::StartTag(tag) = token else {
            continue;
        };
        let wanted = tag
            .attributes
            .iter()
            .filter(|(name, _)| names.iter().any(|wanted| wanted.as_bytes() == &name[..]));
        values.extend(wanted.map(|(_, value)| String::from_utf8_lossy(value).into_owned()));
    }
    values
}

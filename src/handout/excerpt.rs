//! Finds the lines that `item=`, `from=`, `to=` and `through=` mean.

use std::collections::BTreeMap;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::{ImplItem, Item, TraitItem};

use crate::diagnostic::{Error, Result, listing};
use crate::limits;
use crate::tree::RelPath;

const BY_TEXT: &str = "quote it with `from=` and `to=`";

/// Indexes of lines; open-ended if nothing says where to stop.
pub fn select(
    path: &RelPath,
    content: &str,
    arguments: &BTreeMap<String, String>,
) -> Result<Range<usize>> {
    let [item_name, from, to, through] =
        ["item", "from", "to", "through"].map(|name| arguments.get(name));
    if item_name.and(from.or(to)).or(to.and(through)).is_some() {
        return Err(Error::new("these arguments do not go together")
            .help("start with `item` or `from`; end with `through`, or with `to` if you did not give `item`"));
    }
    let matching = |text: &str| -> Vec<usize> {
        (0..)
            .zip(content.lines())
            .filter(|(_, line)| line.contains(text))
            .map(|(at, _)| at)
            .collect()
    };
    let missing = |text: &str, place: &str| {
        Error::new(format!("no line of {path}{place} has `{text}`"))
            .help("change the text to match the code")
    };
    let start = match from.map(|text| (text, matching(text))) {
        None => 0,
        Some((_, found)) if found.len() == 1 => found[0],
        Some((text, found)) if found.is_empty() => return Err(missing(text, "")),
        Some((text, found)) => {
            let numbers = listing(found.iter().map(|at| at + 1), ", ");
            return Err(
                Error::new(format!("`{text}` is on several lines of {path}: {numbers}"))
                    .help("give more of the line"),
            );
        }
    };
    let lines = match (item_name, to) {
        (Some(name), _) => item(path, content, name)?,
        (None, None) => start..usize::MAX,
        (None, Some(text)) => {
            let last = matching(text).into_iter().find(|at| *at >= start);
            start..last.ok_or_else(|| missing(text, &format!(" from line {} on", start + 1)))? + 1
        }
    };
    let Some(name) = through else {
        return Ok(lines);
    };
    match item(path, content, name)?.end {
        end if end > lines.start => Ok(lines.start..end),
        _ => Err(Error::new(format!(
            "`{name}` comes before line {} of {path}, where this starts",
            lines.start + 1
        ))
        .help("name them in the order of the file")),
    }
}

fn item(path: &RelPath, content: &str, name: &str) -> Result<Range<usize>> {
    if path.extension() != "rs" {
        return Err(Error::new(format!(
            "`item` works only in Rust files, and {path} is not one"
        ))
        .help(BY_TEXT));
    }
    let items = all_items(content).map_err(|error| error.within(path).help(BY_TEXT))?;
    // The full name first, then a member's own, then either without generics and paths.
    let suffix = format!("::{name}");
    let plain = without_generics(name);
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|known| known.split_whitespace().eq(name.split_whitespace()),
        &|known| known.ends_with(&suffix),
        &|known| without_generics(known) == plain,
    ];
    let matches = tests.iter().map(|test| {
        items
            .iter()
            .filter(|(known, _)| test(known))
            .collect::<Vec<_>>()
    });
    let found = matches
        .into_iter()
        .find(|found| !found.is_empty())
        .unwrap_or_default();
    match found[..] {
        [] => Err(Error::new(format!("{path} has no item `{name}`"))
            .suggest(name, items.iter().map(|(name, _)| name))),
        [(_, lines)] => {
            let above: Vec<&str> = content.lines().take(lines.start).collect();
            let is_comment = |line: &&&str| {
                line.trim_start().starts_with("//") && !line.trim_start().starts_with("//!")
            };
            Ok(lines.start - above.iter().rev().take_while(is_comment).count()..lines.end)
        }
        _ => {
            let places = found
                .iter()
                .map(|(name, lines)| format!("`{name}` at line {}", lines.start + 1));
            Err(Error::new(format!(
                "`{name}` could be several items of {path}: {}",
                listing(places, ", ")
            ))
            .help(format!("give its full name, or {BY_TEXT}")))
        }
    }
}

/// `impl<T> fmt::Display for Id<T>` as `impl Display for Id`.
fn without_generics(name: &str) -> String {
    let mut depth = 0;
    let outside = name.chars().filter(|c| {
        depth += i32::from(*c == '<') - i32::from(*c == '>');
        depth == 0 && *c != '>'
    });
    let outside: String = outside.collect();
    match outside.starts_with("impl ") {
        true => outside
            .split_whitespace()
            .filter_map(|word| word.rsplit("::").next())
            .collect::<Vec<_>>()
            .join(" "),
        false => outside,
    }
}

type Named = (String, Range<usize>);

fn all_items(content: &str) -> Result<Vec<Named>> {
    let parsed = parse(content).map(|file| {
        let mut items = Vec::new();
        collect(&file.items, "", &mut items);
        items
    });
    // Each parse leaves a copy of the text with the thread.
    proc_macro2::extra::invalidate_current_thread_spans();
    parsed
}

fn parse(content: &str) -> Result<syn::File> {
    use proc_macro2::TokenTree;
    // Syn can recurse on any token until a statement or a list item ends, so count them first.
    let tokens = content
        .trim_start_matches('\u{feff}')
        .parse::<proc_macro2::TokenStream>();
    let mut groups = vec![(tokens.unwrap_or_default(), 0)];
    while let Some((tokens, outer)) = groups.pop() {
        let (mut depth, mut open, mut after_block) = (outer, 0, false);
        for token in tokens {
            depth += 1;
            match &token {
                TokenTree::Group(group) => groups.push((group.stream(), depth)),
                TokenTree::Punct(mark) => match mark.as_char() {
                    ';' => (depth, open) = (outer, 0),
                    // A comma may be within generics or a closure's parameters.
                    '<' | '|' => open += 1,
                    ',' | '#' => depth = outer + open,
                    _ => {}
                },
                TokenTree::Ident(word) if after_block && word != "else" && word != "as" => {
                    (depth, open) = (outer, 0)
                }
                _ => {}
            }
            after_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace);
            limits::NESTING.check(depth, "the nesting of the code")?;
        }
    }
    syn::parse_file(content).map_err(|why| {
        Error::new(format!(
            "line {} is not valid Rust: {why}",
            why.span().start().line
        ))
    })
}

fn collect(items: &[Item], prefix: &str, found: &mut Vec<Named>) {
    let lines = |span: proc_macro2::Span| span.start().line - 1..span.end().line;
    for item in items {
        let ident = match item {
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            Item::Const(item) => Some(&item.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Mod(item) => Some(&item.ident),
            Item::Macro(item) => item.ident.as_ref(),
            _ => None,
        };
        found.extend(ident.map(|ident| (format!("{prefix}{ident}"), lines(item.span()))));
        match item {
            Item::Mod(module) => {
                let inner = module.content.as_ref().map_or(&[][..], |(_, items)| items);
                collect(inner, &format!("{prefix}{}::", module.ident), found);
            }
            Item::Trait(owner) => {
                found.extend(owner.items.iter().filter_map(|member| match member {
                    TraitItem::Fn(method) => Some((
                        format!("{prefix}{}::{}", owner.ident, method.sig.ident),
                        lines(member.span()),
                    )),
                    _ => None,
                }))
            }
            Item::Impl(block) => {
                let written = |span: proc_macro2::Span| span.source_text().unwrap_or_default();
                let implemented = block
                    .trait_
                    .as_ref()
                    .map_or(String::new(), |(path, _)| written(path.span()) + " for ");
                found.push((
                    format!(
                        "{prefix}impl {implemented}{}",
                        written(block.self_ty.span())
                    ),
                    lines(item.span()),
                ));
                let owner = without_generics(&written(block.self_ty.span()));
                found.extend(block.items.iter().filter_map(|member| {
                    let ident = match member {
                        ImplItem::Fn(method) => &method.sig.ident,
                        ImplItem::Const(constant) => &constant.ident,
                        ImplItem::Type(alias) => &alias.ident,
                        _ => return None,
                    };
                    Some((format!("{prefix}{owner}::{ident}"), lines(member.span())))
                }));
            }
            _ => {}
        }
    }
}

//! Finds the lines that `item=`, `from=` and `to=` mean.

use std::collections::BTreeMap;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::{ImplItem, Item, TraitItem, Type};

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
    let (from, to) = (arguments.get("from"), arguments.get("to"));
    if let Some(name) = arguments.get("item") {
        if from.or(to).is_some() {
            return Err(Error::new("`item` cannot be combined with `from` or `to`")
                .help("use one or the other"));
        }
        return item(path, content, name);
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
    let end = to.map(|text| {
        matching(text)
            .into_iter()
            .find(|at| *at >= start)
            .ok_or_else(|| missing(text, &format!(" from line {} on", start + 1)))
    });
    Ok(start..end.transpose()?.map_or(usize::MAX, |last| last + 1))
}

fn item(path: &RelPath, content: &str, name: &str) -> Result<Range<usize>> {
    if path.extension() != "rs" {
        return Err(Error::new(format!(
            "`item` works only in Rust files, and {path} is not one"
        ))
        .help(BY_TEXT));
    }
    let items = all_items(content).map_err(|error| error.within(path).help(BY_TEXT))?;
    let suffix = format!("::{name}");
    let mut found: Vec<_> = items.iter().filter(|(known, _)| known == name).collect();
    if found.is_empty() {
        found = items
            .iter()
            .filter(|(known, _)| known.ends_with(&suffix))
            .collect();
    }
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
    // Syn recurses once for each bracket and operator, so depth is measured on plain tokens first.
    let tokens = content
        .trim_start_matches('\u{feff}')
        .parse::<proc_macro2::TokenStream>()
        .unwrap_or_default();
    let mut groups = vec![(tokens, 0)];
    while let Some((tokens, outer)) = groups.pop() {
        let mut depth = outer;
        for token in tokens {
            match token {
                proc_macro2::TokenTree::Group(group) => groups.push((group.stream(), depth + 1)),
                proc_macro2::TokenTree::Punct(mark) if ";,#".contains(mark.as_char()) => {
                    depth = outer
                }
                proc_macro2::TokenTree::Punct(_) => depth += 1,
                _ => {}
            }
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
                let owner = type_name(&block.self_ty);
                let implemented = block.trait_.as_ref().map_or(String::new(), |(path, _)| {
                    format!("{} for ", last_name(path))
                });
                found.push((
                    format!("{prefix}impl {implemented}{owner}"),
                    lines(item.span()),
                ));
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

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => last_name(&path.path),
        Type::Reference(reference) => type_name(&reference.elem),
        other => other.span().source_text().unwrap_or_default(),
    }
}

fn last_name(path: &syn::Path) -> String {
    path.segments
        .last()
        .map_or(String::new(), |segment| segment.ident.to_string())
}

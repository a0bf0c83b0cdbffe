//! Merges a Cargo.toml key by key, keeping the later lesson's layout.

use std::collections::BTreeSet;

use toml::Value;
use toml_edit::{DocumentMut, Item, Key, TableLike};

use super::Sides;

pub const NAME: &str = "Cargo.toml";

/// `None` if both sides changed one value, or if a comment would be lost.
pub fn merge(sides: Sides<&[u8]>) -> Option<String> {
    let texts = all(sides.map(|bytes| str::from_utf8(bytes).ok()))?;
    let values = all(texts.map(|text| toml::from_str::<Value>(text).ok()))?;
    let documents = all(texts.map(|text| text.parse::<DocumentMut>().ok()))?;
    let (base, ours, mut merged) = (documents.base, documents.ours, documents.theirs);
    let Sides {
        base: old,
        ours: new,
        theirs: later,
    } = &values;
    let values = Sides {
        base: Some(old),
        ours: Some(new),
        theirs: Some(later),
    };
    table(
        values,
        Some(base.as_table()),
        ours.as_table(),
        merged.as_table_mut(),
        "",
    )?;

    let mut merged = merged.to_string();
    if texts.theirs.contains("\r\n") {
        merged = merged.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let (had, kept) = (texts.map(comments), comments(&merged));
    let is_right = |comment| {
        let [base, ours, theirs] =
            [&had.base, &had.ours, &had.theirs].map(|all| all.contains(comment));
        Sides { base, ours, theirs }.agreed() == Some(kept.contains(comment))
    };
    let is_sound = had
        .base
        .iter()
        .chain(&had.ours)
        .chain(&had.theirs)
        .all(is_right)
        && toml::from_str::<Value>(&merged).is_ok();
    is_sound.then_some(merged)
}

fn all<T>(sides: Sides<Option<T>>) -> Option<Sides<T>> {
    Some(Sides {
        base: sides.base?,
        ours: sides.ours?,
        theirs: sides.theirs?,
    })
}

fn comments(text: &str) -> BTreeSet<&str> {
    let found = text.lines().filter_map(|line| line.split_once('#'));
    found.map(|(_, comment)| comment.trim()).collect()
}

/// Makes in `merged`, which starts as theirs, the changes from `base` to `ours`.
fn table(
    values: Sides<Option<&Value>>,
    base: Option<&dyn TableLike>,
    ours: &dyn TableLike,
    merged: &mut dyn TableLike,
    parent: &str,
) -> Option<()> {
    let removed =
        (base.into_iter().flat_map(TableLike::iter)).filter(|(name, _)| !ours.contains_key(name));
    for (name, _) in ours.iter().chain(removed) {
        let here = values.map(|table| table?.get(name));
        let (old, new) = (base.and_then(|base| base.get(name)), ours.get(name));
        let tables = (new.and_then(Item::as_table_like))
            .zip(merged.get_mut(name).and_then(Item::as_table_like_mut))
            .filter(|_| !new.is_some_and(Item::is_inline_table) || here.agreed().is_none());
        if let Some((ours, inner)) = tables {
            table(here, old.and_then(Item::as_table_like), ours, inner, name)?;
            if let Some(inline) = merged.get_mut(name)?.as_inline_table_mut() {
                inline.fmt();
            }
        } else if here.theirs == here.base {
            match ours.get_key_value(name) {
                Some(entry)
                    if written(Some(entry))
                        != written(base.and_then(|b| b.get_key_value(name))) =>
                {
                    put(merged, entry)
                }
                Some(_) => {}
                None => drop(merged.remove(name)),
            }
        } else if here.agreed().is_none() && (parent, name) != ("package", "name") {
            // A course that names the package after each lesson keeps each lesson's name.
            list(here, new?, merged.get_mut(name)?)?;
        }
    }
    Some(())
}

/// An entry's text, with the comments above it.
fn written(entry: Option<(&Key, &Item)>) -> Option<String> {
    let (key, item) = entry?;
    let above = key.leaf_decor().prefix().and_then(|text| text.as_str());
    Some(format!("{}{item}", above.unwrap_or_default()))
}

/// A sorted table stays sorted.
fn put(table: &mut dyn TableLike, (key, item): (&Key, &Item)) {
    if let Some((mut old_key, old)) = table.get_key_value_mut(key.get()) {
        *old_key.leaf_decor_mut() = key.leaf_decor().clone();
        *old = item.clone();
        return;
    }
    let is_sorted = table.iter().map(|(name, _)| name).is_sorted();
    table.entry_format(key).or_insert(item.clone());
    if is_sorted {
        table.sort_values();
    }
}

/// Lists, such as features, members or `[[bin]]`, merge as sets unless both sides took from them.
fn list(values: Sides<Option<&Value>>, ours: &Item, merged: &mut Item) -> Option<()> {
    let lists = all(values.map(|value| value.map_or(Some(&[][..]), |v| Some(v.as_array()?))))?;
    let shrank = |list: &[Value]| lists.base.iter().any(|value| !list.contains(value));
    if shrank(lists.ours) && shrank(lists.theirs) {
        return None;
    }
    let mut stays =
        (lists.theirs.iter()).map(|v| lists.ours.contains(v) || !lists.base.contains(v));
    let is_new = |at: &usize| {
        !lists.base.contains(&lists.ours[*at]) && !lists.theirs.contains(&lists.ours[*at])
    };
    let new = (0..lists.ours.len()).filter(is_new);
    if let Some(array) = merged.as_array_mut() {
        array.retain(|_| stays.next() == Some(true));
        for at in new {
            let mut value = ours.as_array()?.get(at)?.clone();
            value.decor_mut().clear();
            // In a list with a line for each value, the new one gets a line too.
            let indent = array
                .iter()
                .last()
                .and_then(|last| last.decor().prefix()?.as_str());
            if let Some((_, indent)) = indent.and_then(|text| text.rsplit_once('\n')) {
                value.decor_mut().set_prefix(format!("\n{indent}"));
            }
            array.push_formatted(value);
        }
    } else {
        let tables = merged.as_array_of_tables_mut()?;
        tables.retain(|_| stays.next() == Some(true));
        for at in new {
            let mut table = ours.as_array_of_tables()?.get(at)?.clone();
            let name = |table: &toml_edit::Table| Some(table.get("name")?.as_str()?.to_owned());
            if tables.iter().any(|other| name(other) == name(&table)) {
                return None;
            }
            table.set_position(None);
            tables.push(table);
        }
    }
    Some(())
}

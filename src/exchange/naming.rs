//! Slugs and titles from folder names and commit subjects.

use std::collections::HashSet;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::course::layout;
use crate::tree;

const SLUG_LENGTH: usize = 40;

/// Lower-case ASCII words joined by `-`, which every file system and shell takes as they are.
fn slug(name: &str) -> String {
    let plain = name
        .nfkd()
        .filter(|c| !is_combining_mark(*c) && !"'’".contains(*c));
    let plain = plain.collect::<String>().to_ascii_lowercase();
    let mut slug = String::new();
    for word in plain
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        if slug.is_empty() {
            slug.extend(word.chars().take(SLUG_LENGTH));
        } else if slug.len() + word.len() < SLUG_LENGTH {
            slug.extend(["-", word]);
        } else {
            break;
        }
    }
    slug
}

/// A name for the archive of the course in `root`.
pub fn name_for(root: &Path) -> String {
    let name = slug(&root.file_name().unwrap_or_default().to_string_lossy());
    if name.is_empty() || tree::name_fault(&name).is_some() {
        "course".to_owned()
    } else {
        name
    }
}

/// A slug for lesson `number` that is not yet `taken`, and is from now on.
pub fn unique_slug(name: &str, number: usize, taken: &mut HashSet<String>) -> String {
    let stem = match slug(name) {
        slug if slug.is_empty() => format!("step-{number}"),
        slug if layout::position(&slug).is_some() => {
            format!("step-{}", slug.trim_start_matches("lesson-"))
        }
        slug => slug,
    };
    let numbered = (2..).map(|count| format!("{stem}-{count}"));
    // `lesson` is a fine slug, but `lesson-2` is a position.
    let usable = |slug: String| {
        if layout::position(&slug).is_some() {
            format!("step-{slug}")
        } else {
            slug
        }
    };
    let mut candidates = std::iter::once(stem.clone()).chain(numbered).map(usable);
    candidates
        .find(|slug| taken.insert(slug.clone()))
        .expect("there is always another number")
}

/// A folder's name without the number in front, if words follow it.
pub fn unnumbered(name: &str) -> &str {
    let rest = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let words = rest.trim_start_matches(['-', '_', '.', ' ']);
    let is_numbered = rest.len() < name.len() && words.len() < rest.len();
    if is_numbered && words.starts_with(char::is_alphabetic) {
        words
    } else {
        name
    }
}

/// `first_steps` as "First steps". A dash between digits stays.
pub fn words(name: &str) -> String {
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let letter = |(at, c): (usize, char)| match c {
        '-' | '_'
            if !(is_digit(name[..at].chars().next_back())
                && is_digit(name[at + 1..].chars().next())) =>
        {
            " ".to_owned()
        }
        _ if at == 0 => c.to_uppercase().to_string(),
        _ => c.to_string(),
    };
    name.char_indices().map(letter).collect()
}

//! Names that Windows or macOS cannot unpack.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{RelPath, Tree};

/// Why one file or folder name cannot exist on every platform.
pub fn name_fault(name: &str) -> Option<String> {
    let stem = name.split('.').next().unwrap_or(name).trim_end();
    if let Some(bad) = name.chars().find(|c| "<>:\"|?*".contains(*c) || *c < ' ') {
        Some(format!("Windows does not allow {bad:?} in a name"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows does not allow a name to end in a dot or a space".into())
    } else if is_device(stem) {
        Some(format!(
            "Windows reserves the name `{stem}`, whatever its extension"
        ))
    } else if name.len() > 255 {
        Some("no common file system allows a name of over 255 bytes".into())
    } else {
        None
    }
}

fn is_device(stem: &str) -> bool {
    let Some((kind, number)) = stem.split_at_checked(3) else {
        return false;
    };
    let is = |names: &[&str]| names.iter().any(|name| kind.eq_ignore_ascii_case(name));
    match number {
        "" => is(&["con", "prn", "aux", "nul"]),
        "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9" | "¹" | "²" | "³" => {
            is(&["com", "lpt"])
        }
        _ => false,
    }
}

/// The first path of `tree` that some platform cannot unpack, and why.
pub fn unportable(tree: &Tree) -> Option<(&RelPath, String)> {
    let mut seen: HashMap<String, &str> = HashMap::with_capacity(tree.len());
    for path in tree.paths() {
        for entry in std::iter::once(path.as_str()).chain(path.folders().rev()) {
            match seen.insert(fold(entry), entry) {
                // This folder, and so those above it, came with an earlier file.
                Some(earlier) if earlier == entry => break,
                Some(earlier) => {
                    let why = format!(
                        "`{earlier}` and `{entry}` differ only in letter case or accent encoding, \
                         so they are one name on Windows or macOS"
                    );
                    return Some((path, why));
                }
                None => {}
            }
            if let Some(why) = name_fault(entry.rsplit('/').next().unwrap_or(entry)) {
                return Some((path, why));
            }
        }
    }
    None
}

fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd().flat_map(char::to_lowercase).collect()
}

//! File names as git and diff print them.

use crate::limits;

const ESCAPES: [(u8, u8); 9] = [
    (b'a', 7),
    (b'b', 8),
    (b't', b'\t'),
    (b'n', b'\n'),
    (b'v', 11),
    (b'f', 12),
    (b'r', b'\r'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

/// A whole field: quoted as in C, or literal.
pub fn unquote(field: &[u8]) -> Option<Vec<u8>> {
    let Some(quoted) = field.strip_prefix(b"\"") else {
        return Some(field.to_vec());
    };
    let mut rest = quoted.strip_suffix(b"\"")?;
    let mut name = Vec::new();
    while let Some((byte, after)) = match rest {
        [] => None,
        [b'"', ..] | [b'\\'] => return None,
        [
            b'\\',
            a @ b'0'..=b'3',
            b @ b'0'..=b'7',
            c @ b'0'..=b'7',
            after @ ..,
        ] => Some(((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after)),
        [b'\\', letter, after @ ..] => Some((ESCAPES.iter().find(|e| e.0 == *letter)?.1, after)),
        [byte, after @ ..] => Some((*byte, after)),
    } {
        name.push(byte);
        rest = after;
    }
    Some(name)
}

/// Quotes only where it must, so names in other scripts stay readable.
pub fn quote(name: &str) -> String {
    if !name.contains(|c: char| c.is_ascii_control() || c == '"') {
        return name.to_owned();
    }
    let mut quoted = String::from('"');
    for c in name.chars() {
        match ESCAPES.iter().find(|escape| char::from(escape.1) == c) {
            Some((letter, _)) => quoted.extend(['\\', char::from(*letter)]),
            None if c.is_ascii_control() => quoted += &format!("\\{:03o}", u32::from(c)),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Takes off `a/` or the like. An absolute path stays so, and is refused later.
pub fn strip_prefix(name: &[u8]) -> &[u8] {
    match memchr::memchr(b'/', name) {
        None | Some(0) => name,
        Some(slash) => &name[slash + 1..],
    }
}

/// The one name in `a/NAME b/NAME`. Spaces make the split ambiguous, so each is tried.
pub fn from_git_header(pair: &[u8]) -> Option<Vec<u8>> {
    // Escapes make a name up to four times as long, and it stands twice.
    if pair.len() as u64 > 10 * limits::PATH.get() {
        return None;
    }
    memchr::memchr_iter(b' ', pair).find_map(|space| {
        let (old, new) = (unquote(&pair[..space])?, unquote(&pair[space + 1..])?);
        if old == new {
            return Some(new);
        }
        let name = strip_prefix(&new);
        (strip_prefix(&old) == name).then(|| name.to_vec())
    })
}

//! Paths that cannot leave the folder they are joined to.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Error, Result};
use crate::limits;

/// A relative, `/`-separated UTF-8 path with no `.`, `..` or `.git` in it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn new(path: &str) -> Result<Self> {
        limits::PATH.check(path.len() as u64, "the length of a path")?;
        let fault = if path.starts_with('/') {
            Some("is absolute")
        } else if path.contains(['\\', '\0']) {
            Some("has a backslash or a NUL in it; folders are separated by `/`")
        } else {
            path.split('/').find_map(part_fault)
        };
        match fault {
            None => Ok(Self(path.into())),
            Some(fault) => Err(Error::new(format!("the path `{path}` {fault}"))),
        }
    }

    /// For names that the program itself spells.
    pub fn known(path: &str) -> Self {
        Self::new(path).expect("a built-in name is a valid path")
    }

    pub fn from_bytes(path: &[u8]) -> Result<Self> {
        let text = str::from_utf8(path).map_err(|_| {
            Error::new(format!("the name `{}` is not UTF-8", path.escape_ascii()))
                .help("rename the file")
        })?;
        Self::new(text)
    }

    /// From a relative path of this platform.
    pub fn from_path(path: &Path) -> Result<Self> {
        let parts: Vec<&[u8]> = path.iter().map(|part| part.as_encoded_bytes()).collect();
        Self::from_bytes(&parts.join(&b'/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn join(&self, rest: &RelPath) -> Self {
        Self([self.as_str(), "/", rest].concat().into())
    }

    /// The rest of the path, if it is below `folder`.
    pub fn strip(&self, folder: &str) -> Option<Self> {
        Some(Self(self.strip_prefix(folder)?.strip_prefix('/')?.into()))
    }

    /// Whether this is `other` or lies below it.
    pub fn is_within(&self, other: &str) -> bool {
        self.strip_prefix(other)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The folders that lead here, outermost first: `a`, `a/b` for `a/b/c`.
    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.match_indices('/').map(|(at, _)| &self[..at])
    }

    pub fn name(&self) -> &str {
        self.rsplit_once('/').map_or(self, |(_, name)| name)
    }

    /// In lower case; empty if there is none.
    pub fn extension(&self) -> String {
        let (_, extension) = self.name().rsplit_once('.').unwrap_or_default();
        extension.to_lowercase()
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.split('/'));
        path
    }
}

fn part_fault(part: &str) -> Option<&'static str> {
    // Windows drops trailing dots and spaces, and knows `.git` by a short name too.
    let plain = part.trim_end_matches(['.', ' ']);
    if part == ".." {
        Some("leaves its folder through `..`")
    } else if part.is_empty() || part == "." {
        Some("has an empty or `.` part")
    } else if plain.eq_ignore_ascii_case(".git") || plain.eq_ignore_ascii_case("git~1") {
        Some("is under `.git`")
    } else if !matches!(
        Path::new(part).components().next(),
        Some(Component::Normal(_))
    ) {
        Some("names a drive")
    } else {
        None
    }
}

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        Self::new(&path).map_err(|error| error.message().to_owned())
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for RelPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

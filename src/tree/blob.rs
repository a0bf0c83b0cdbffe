//! Shared file contents and their SHA-256 hashes.

use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

/// Bytes that are cheap to clone and are hashed at most once.
#[derive(Clone, Default)]
pub struct Blob(Arc<(Vec<u8>, OnceLock<Hash>)>);

impl Blob {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Arc::new((bytes.into(), OnceLock::new())))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.0
    }

    pub fn hash(&self) -> Hash {
        *self.0.1.get_or_init(|| Hash::of(self.bytes()))
    }

    /// As in git, a NUL byte marks content that has no lines.
    pub fn is_binary(&self) -> bool {
        memchr::memchr(0, self.bytes()).is_some()
    }

    /// The content, if a page can show it.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes())
            .ok()
            .filter(|_| !self.is_binary())
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl Eq for Blob {}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "b\"{}\"", self.bytes().escape_ascii())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash([u8; 32]);

impl Hash {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of a value's JSON, for keys made of many parts.
    pub fn of_value(value: &impl Serialize) -> Self {
        Self::of(serde_json::to_vec(value).expect("keys are plain data"))
    }

    /// Enough of the hash to name a file or folder.
    pub fn short(&self) -> String {
        base16ct::lower::encode_string(&self.0[..8])
    }
}

impl AsRef<[u8]> for Hash {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(base16ct::lower::encode_str(&self.0, &mut [0; 64]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = base16ct::lower::decode_vec(String::deserialize(deserializer)?).ok();
        let hash = bytes.and_then(|bytes| bytes.try_into().ok()).map(Self);
        hash.ok_or_else(|| de::Error::custom("expected a SHA-256 hash"))
    }
}

/// Hashes a stream (through `Write`) or a list of fields.
#[derive(Default)]
pub struct Hasher(Sha256);

impl Hasher {
    /// Adds bytes with their length, so that neighbouring fields cannot run together.
    pub fn field(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update((bytes.as_ref().len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    pub fn finish(self) -> Hash {
        Hash(self.0.finalize().into())
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

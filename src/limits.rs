//! Sizes past which input is refused. `docs/course-format.md` lists them for authors.

use crate::diagnostic::{Error, Result};

const MIB: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Limit {
    Bytes(u64),
    Count(u64),
}

/// One file of a lesson, also after a binary patch is inflated.
pub const FILE: Limit = Limit::Bytes(100 * MIB);
/// One `changes.patch`.
pub const PATCH: Limit = Limit::Bytes(256 * MIB);
/// A manifest, a template or a lesson's text, and whatever one of them renders to.
pub const TEXT: Limit = Limit::Bytes(16 * MIB);
/// Distinct content held at once: a folder read, a course replayed, a zip unpacked.
pub const CONTENT: Limit = Limit::Bytes(1024 * MIB);
/// Files in one lesson or one folder read.
pub const FILES: Limit = Limit::Count(50_000);
/// Files in a whole series or its zip.
pub const SERIES_FILES: Limit = Limit::Count(2_000_000);
/// A whole series or its zip, unpacked.
pub const SERIES: Limit = Limit::Bytes(8192 * MIB);
pub const LESSONS: Limit = Limit::Count(5_000);
/// The length of a path.
pub const PATH: Limit = Limit::Bytes(1024);
/// Tokens within one another or in one unbroken statement, in a file quoted with `item=`.
pub const NESTING: Limit = Limit::Count(1_000);
/// Numbers from `range()` in one render of a template.
pub const STEPS: Limit = Limit::Count(1_000_000);
/// What is kept of each stream of a check: the first half of this, and the last.
pub const OUTPUT: Limit = Limit::Bytes(MIB);

impl Limit {
    pub const fn get(self) -> u64 {
        match self {
            Self::Bytes(most) | Self::Count(most) => most,
        }
    }

    /// `what` names the thing measured, as in "the size of a.png".
    pub fn check(self, amount: u64, what: impl std::fmt::Display) -> Result<()> {
        if amount <= self.get() {
            return Ok(());
        }
        Err(Error::new(format!("{what} is over the limit of {self}")))
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Bytes(most) if most >= MIB => write!(f, "{} MiB", most / MIB),
            Self::Bytes(most) => write!(f, "{most} bytes"),
            Self::Count(most) => write!(f, "{most}"),
        }
    }
}

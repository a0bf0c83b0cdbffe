//! All that is known about cargo.

pub mod audit;
pub mod config;
pub mod output;
pub mod packages;
pub mod resolve;
pub mod target;
pub mod toolchain;

use crate::check::Check;
use crate::tree::{File, RelPath, Tree};

pub const MANIFEST: &str = "Cargo.toml";
pub const LOCK: &str = "Cargo.lock";

/// The names of the two checks that every crate gets.
pub const BUILD: &str = "build";
pub const TEST: &str = "test";

/// `cargo check` would not do: it accepts constants that fail to evaluate.
pub fn default_checks(files: &Tree) -> Vec<Check> {
    let locked = if files.contains(LOCK) {
        " --locked"
    } else {
        ""
    };
    [BUILD, TEST]
        .map(|name| Check::new(name, &format!("cargo {name}{locked}")))
        .into()
}

/// Settings that make cargo quicker and cannot change whether `files` pass.
pub fn shortcuts(files: &Tree, checks: &[Check]) -> &'static [(&'static str, &'static str)] {
    // Debug info is slow to make. Code can notice its absence only by these names.
    let notices = |(path, file): (&RelPath, &File)| {
        let has = |word: &&str| memchr::memmem::find(file.bytes(), word.as_bytes()).is_some();
        path.ends_with(".rs") && ["\"DEBUG\"", "Backtrace"].iter().any(has)
    };
    if files.iter().any(notices)
        || checks
            .iter()
            .any(|check| check.env.contains_key("RUST_BACKTRACE"))
    {
        &[]
    } else {
        &[("CARGO_PROFILE_DEV_DEBUG", "0")]
    }
}

/// A cargo command, split after its subcommand.
pub struct Invocation<'a> {
    head: &'a [String],
    rest: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn parse(words: &'a [String]) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let at = arguments
            .iter()
            .position(|word| !word.starts_with(['+', '-']))?;
        let (head, rest) = words.split_at(at + 2);
        (program == "cargo").then_some(Self { head, rest })
    }

    pub fn subcommand(&self) -> &'a str {
        &self.head[self.head.len() - 1]
    }

    /// Whether it runs none of the lesson's programs, and so cannot want a port or the like.
    pub fn only_compiles(&self) -> bool {
        ["build", "check", "clippy", "doc", "fmt"].contains(&self.subcommand())
            || (self.is_test()
                && self
                    .rest
                    .iter()
                    .take_while(|word| *word != "--")
                    .any(|word| word == "--no-run"))
    }

    /// Whether it makes a target folder.
    pub fn builds(&self) -> bool {
        [
            "build", "check", "clippy", "doc", "test", "run", "bench", "nextest",
        ]
        .contains(&self.subcommand())
    }

    pub fn is_test(&self) -> bool {
        self.subcommand() == "test"
    }

    pub fn with_flag(&self, flag: &str) -> Vec<String> {
        let flag = [flag.to_owned()];
        let added = if self.rest.contains(&flag[0]) {
            &[][..]
        } else {
            &flag
        };
        [self.head, added, self.rest].concat()
    }
}

/// If `test` is a `cargo test`: checks that its tests compile, and that some of them fail.
pub fn failing_test_checks(test: &Check) -> Option<Vec<Check>> {
    let words = test.words();
    let invocation = Invocation::parse(&words).filter(Invocation::is_test)?;
    let variant = |name: &str, flag, fails: Option<&str>| Check {
        name: name.to_owned(),
        run: shell_words::join(invocation.with_flag(flag)),
        fails: fails.map(str::to_owned),
        ..test.clone()
    };
    Some(vec![
        variant(BUILD, "--no-run", None),
        variant(TEST, "--no-fail-fast", Some("test result: FAILED")),
    ])
}

/// A TOML file that cargo will read; if it is broken, cargo is the one to say so.
fn read_toml(bytes: &[u8]) -> toml::Table {
    toml::from_slice(bytes).unwrap_or_default()
}

//! A check, and what came of running it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tree::RelPath;

/// Long enough for a cold build of heavy dependencies on a small machine.
const DEFAULT_TIMEOUT: u64 = 1200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    /// Split like shell words and run without a shell. Empty only in a skipped check.
    pub run: String,
    pub env: BTreeMap<String, String>,
    pub stdin: Option<RelPath>,
    /// In seconds.
    pub timeout: u64,
    /// The command must exit non-zero and print this.
    pub fails: Option<String>,
    /// Why it is not run.
    pub skip: Option<String>,
    /// Patterns hidden in quoted output.
    pub mask: Vec<String>,
    /// Whether it may run beside other lessons' checks. By default only compiling does.
    pub parallel: Option<bool>,
}

impl Check {
    pub fn new(name: &str, run: &str) -> Self {
        Self {
            name: name.to_owned(),
            run: run.to_owned(),
            env: BTreeMap::new(),
            stdin: None,
            timeout: DEFAULT_TIMEOUT,
            fails: None,
            skip: None,
            mask: Vec::new(),
            parallel: None,
        }
    }

    pub fn words(&self) -> Vec<String> {
        shell_words::split(&self.run).unwrap_or_default()
    }

    /// The same command as a learner types it in a shell.
    pub fn command_line(&self) -> String {
        let env = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={} ", shell_words::quote(value)));
        let stdin = self
            .stdin
            .iter()
            .map(|path| format!(" < {}", shell_words::quote(path)));
        // What a shell would expand or redirect must be quoted, because the check got it as it is.
        let run = match self.run.contains(|c| "$`|&;<>()*?[]{}~#\n".contains(c)) {
            true => shell_words::join(self.words()),
            false => self.run.trim().to_owned(),
        };
        env.chain([run]).chain(stdin).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It did as declared, which for a check with `fails` is to fail.
    Passed,
    Failed,
    NotRun,
}

impl Status {
    /// The status of several things together.
    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts
            .into_iter()
            .fold(Self::NotRun, |all, part| match (all, part) {
                (Self::Failed, _) | (_, Self::NotRun) => all,
                _ => part,
            })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: Option<i32>,
    /// Both streams, with everything that varies between runs taken out.
    pub output: String,
    /// Why it failed, to follow the check's name: "exited with code 101".
    pub problem: Option<String>,
}

impl Outcome {
    pub const NOT_RUN: Self = Self {
        status: Status::NotRun,
        exit_code: None,
        output: String::new(),
        problem: None,
    };

    pub fn failed(problem: String) -> Self {
        Self {
            status: Status::Failed,
            problem: Some(problem),
            ..Self::NOT_RUN
        }
    }
}

/// What came of one folder's checks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    /// One for each check, in order.
    pub outcomes: Vec<Outcome>,
    /// The versions of the tools that ran, one per line.
    pub toolchain: Vec<String>,
    #[serde(skip)]
    pub cached: bool,
    #[serde(skip)]
    pub seconds: f64,
}

impl Report {
    pub fn not_run(checks: &[Check]) -> Self {
        Self {
            outcomes: vec![Outcome::NOT_RUN; checks.len()],
            toolchain: Vec::new(),
            cached: false,
            seconds: 0.0,
        }
    }

    pub fn status(&self) -> Status {
        Status::of_all(self.outcomes.iter().map(|outcome| outcome.status))
    }
}

/// The reports on a lesson and on its exercise.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub lesson: Report,
    pub exercise: Option<Report>,
}

impl Verdict {
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        std::iter::once(&self.lesson).chain(&self.exercise)
    }

    pub fn status(&self) -> Status {
        match self.exercise.as_ref().map(Report::status) {
            Some(Status::Failed) => Status::Failed,
            _ => self.lesson.status(),
        }
    }
}

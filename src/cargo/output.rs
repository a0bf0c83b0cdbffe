//! Takes out of cargo's, rustc's and the test harness's output all that differs between runs.

use std::sync::LazyLock;

use regex::Regex;

/// Cargo right-aligns these in twelve columns.
const STATUSES: [&str; 17] = [
    "Adding",
    "Blocking",
    "Building",
    "Checking",
    "Compiling",
    "Doc-tests",
    "Documenting",
    "Downloaded",
    "Downloading",
    "Executable",
    "Finished",
    "Fresh",
    "Generated",
    "Locking",
    "Removed",
    "Running",
    "Updating",
];

static VARYING: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        (r"\x1b\[[0-9;?]*[A-Za-z]", ""),
        (r"(thread '[^\n]*?') \([0-9]+\)", "$1"),
        (r"; finished in [0-9.]+s", ""),
        (r"(?m)^all doctests ran in [^\n]*\n", ""),
        (
            r"(?m)^test [^\n]* has been running for over [0-9]+ seconds\n",
            "",
        ),
        (
            r"([/\\](?:deps|build|examples)[/\\][A-Za-z0-9_-]+)-[0-9a-f]{16}",
            "$1",
        ),
        (r"(registry[/\\]src[/\\])[^/\\\n]+", "${1}…"),
        (
            r"(?m)^warning: (?:build failed, waiting for other jobs|spurious network error)[^\n]*\n",
            "",
        ),
        // A program and its tests compile at once, and either may be the one to report.
        (
            r"(?m)^warning: `[^`\n]+` \([^)\n]+\) generated [0-9]+ warnings?[^\n]*\n",
            "",
        ),
        (
            r"(?m)^(error: could not compile `[^`\n]+`) \([^)\n]+\)",
            "$1",
        ),
    ];
    rules
        .map(|(pattern, to)| (Regex::new(pattern).expect("valid pattern"), to))
        .into()
});

fn status(line: &str) -> Option<&str> {
    let word = line.get(..13)?.strip_suffix(' ')?.trim_start();
    STATUSES.contains(&word).then_some(word)
}

/// "compiling serde", if the line is one in which cargo says so.
pub fn activity(line: &str) -> Option<String> {
    let word = status(line)
        .filter(|word| ["Compiling", "Checking", "Downloaded", "Updating"].contains(word))?;
    Some(format!(
        "{} {}",
        word.to_lowercase(),
        line.split_whitespace().nth(1)?
    ))
}

/// One text for both streams: the compiler's messages, then stdout, then the rest of stderr.
pub fn merge(stdout: &str, stderr: &str) -> String {
    let lines: Vec<&str> = stderr.split_inclusive('\n').collect();
    let compiled = lines
        .iter()
        .position(|line| status(line) == Some("Finished"))
        .unwrap_or(0);
    let without_status = |lines: &[&str]| {
        lines
            .iter()
            .filter(|line| status(line).is_none())
            .copied()
            .collect::<String>()
    };
    let parts = [
        without_status(&lines[..compiled]),
        stdout.to_owned(),
        without_status(&lines[compiled..]),
    ];
    let mut text = String::new();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        text += &part.replace("\r\n", "\n");
        text.extend((!part.ends_with('\n')).then_some('\n'));
    }
    for (pattern, replacement) in VARYING.iter() {
        text = pattern.replace_all(&text, *replacement).into_owned();
    }
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    lines.dedup_by(|line, before| line == before && line.starts_with("error: could not compile"));
    sort_tests(&mut lines);
    sort_failures(&lines)
}

fn test_line(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("test ")?.trim_end().rsplit_once(" ... ")
}

/// Tests finish in any order.
fn sort_tests(lines: &mut [&str]) {
    for run in lines.chunk_by_mut(|a, b| test_line(a).is_some() && test_line(b).is_some()) {
        run.sort_unstable();
    }
    // With `-q` there is a character for each test, or a line for each failure between them.
    let is_dots = |line: &str| {
        line.trim_end()
            .trim_end_matches(|c: char| c.is_ascii_digit() || "/ ".contains(c))
            .bytes()
            .all(|b| b".iF".contains(&b))
    };
    let is_terse = |line: &str| {
        line.ends_with(" --- FAILED\n")
            || (line != "\n" && line.starts_with(['.', 'i', 'F', ' ']) && is_dots(line))
    };
    for at in 0..lines.len() {
        if lines[at].starts_with("running ") {
            let count = lines[at + 1..]
                .iter()
                .take_while(|line| is_terse(line))
                .count();
            let run = &mut lines[at + 1..=at + count];
            if run.iter().any(|line| line.contains(['i', 'F'])) {
                run.iter_mut()
                    .filter(|line| is_dots(line))
                    .for_each(|line| *line = "");
                run.sort_unstable();
            }
        }
    }
}

/// So do their reports, and only the first to panic mentions backtraces.
fn sort_failures(lines: &[&str]) -> String {
    let mut text = String::new();
    let mut reports: Vec<String> = Vec::new();
    for line in lines.iter().copied().chain(["failures:\n"]) {
        if line.starts_with("---- ") && line.ends_with(" stdout ----\n") {
            reports.push(line.to_owned());
        } else if let Some(report) = reports
            .last_mut()
            .filter(|_| !["failures:\n", "successes:\n"].contains(&line))
        {
            report.extend(
                Some(line).filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE=1`")),
            );
        } else {
            reports.sort_unstable();
            text.extend(
                reports
                    .drain(..)
                    .map(|report| format!("{}\n\n", report.trim_end())),
            );
            text += line;
        }
    }
    text.truncate(text.len() - "failures:\n".len());
    text
}

/// The names of the tests that failed, in order.
pub fn failing_tests(output: &str) -> Vec<&str> {
    let verbose = output
        .lines()
        .filter_map(test_line)
        .filter(|(_, result)| *result == "FAILED")
        .map(|(name, _)| name);
    let mut names: Vec<&str> = verbose
        .chain(
            output
                .lines()
                .filter_map(|line| line.strip_suffix(" --- FAILED")),
        )
        .collect();
    names.sort_unstable();
    names
}

//! Verdicts for people, as JSON, and as JUnit XML.

use serde_json::{Value, json};

use super::terminal;
use crate::assemble::{Assembled, Unit};
use crate::check::{Report, Status, Verdict};
use crate::diagnostic::{Error, Result};
use crate::template::{Context, Templates};
use crate::text::Text;

/// More of a failed check's output than this hides its cause; `verify --json` has it all.
const SHOWN_LINES: usize = 200;

pub struct Row<'a> {
    pub number: usize,
    pub slug: &'a str,
    pub assembled: &'a Assembled,
    pub verdict: &'a Verdict,
}

/// Prints each failed check with its command and output.
pub fn failures<'a>(lessons: impl Iterator<Item = (&'a Assembled, &'a Verdict)>) {
    for (unit, report) in
        lessons.flat_map(|(assembled, verdict)| assembled.units().zip(verdict.reports()))
    {
        for (check, outcome) in unit.checks.iter().zip(&report.outcomes) {
            let Some(problem) = &outcome.problem else {
                continue;
            };
            terminal::note("");
            terminal::error(&Error::new(format!(
                "{}: the check `{}` {problem}",
                unit.label, check.name
            )));
            terminal::note(format_args!("  $ {}", check.command_line()));
            let lines: Vec<&str> = outcome.output.trim_end().lines().collect();
            let hidden = SHOWN_LINES / 2..lines.len().saturating_sub(SHOWN_LINES / 2);
            for (at, line) in lines.iter().enumerate() {
                if !hidden.contains(&at) {
                    terminal::note(format_args!(
                        "  {}",
                        &line[..line.floor_char_boundary(2000)]
                    ));
                } else if at == hidden.start {
                    terminal::note(format_args!(
                        "  [{} more; `lessonsmith verify --json` has them]",
                        terminal::counted(hidden.len(), "line")
                    ));
                }
            }
        }
    }
}

/// "11 passed (9 unchanged), 1 failed".
pub fn summary(verdicts: &[Verdict]) -> String {
    let count = |status| {
        verdicts
            .iter()
            .filter(|verdict| verdict.status() == status)
            .count()
    };
    let reused = verdicts.iter().filter(|verdict| is_cached(verdict)).count();
    let reused = if reused > 0 {
        format!(" ({reused} unchanged)")
    } else {
        String::new()
    };
    let parts = [
        (Status::Passed, format!("passed{reused}")),
        (Status::Failed, "failed".into()),
        (Status::NotRun, "not run".into()),
    ];
    let parts = parts
        .iter()
        .filter(|(status, _)| count(*status) > 0)
        .map(|(status, word)| format!("{} {word}", count(*status)));
    [terminal::counted(verdicts.len(), "lesson")]
        .into_iter()
        .chain(parts)
        .collect::<Vec<_>>()
        .join(", ")
}

fn is_cached(verdict: &Verdict) -> bool {
    verdict.reports().all(|report| report.cached)
}

fn checks(unit: &Unit, report: &Report) -> Vec<Value> {
    let each = unit
        .checks
        .iter()
        .zip(&report.outcomes)
        .map(|(check, outcome)| {
            json!({
                "name": check.name,
                "command": check.command_line(),
                "status": outcome.status,
                "exit_code": outcome.exit_code,
                "fails": check.fails,
                "skip": check.skip,
                "problem": outcome.problem,
                "output": outcome.output,
            })
        });
    each.collect()
}

pub fn json(rows: &[Row]) -> Value {
    let lessons = rows.iter().map(|Row { number, slug, assembled, verdict }| {
        let exercise = assembled.exercise.as_ref().zip(verdict.exercise.as_ref());
        json!({
            "number": number,
            "slug": slug,
            "status": verdict.status(),
            "cached": is_cached(verdict),
            "checks": checks(&assembled.lesson, &verdict.lesson),
            "exercise": exercise.map(|(unit, report)| json!({"status": report.status(), "checks": checks(unit, report)})),
        })
    });
    json!({"lessons": lessons.collect::<Vec<_>>()})
}

pub fn junit(rows: &[Row]) -> Result<String> {
    let units = rows
        .iter()
        .flat_map(|row| row.assembled.units().zip(row.verdict.reports()));
    let suites = units.map(|(unit, report)| {
        let count = |status| {
            report
                .outcomes
                .iter()
                .filter(|outcome| outcome.status == status)
                .count()
        };
        json!({
            "name": unit.label,
            "folder": unit.folder,
            "seconds": format!("{:.3}", report.seconds),
            "failures": count(Status::Failed),
            "skipped": count(Status::NotRun),
            "checks": checks(unit, report),
        })
    });
    // The name turns on escaping, which is the same for XML.
    const NAME: &str = "junit.html";
    let template = Text::decode(NAME, include_bytes!("junit.xml"))?;
    let templates = Templates::html([(NAME.to_owned(), template)])?;
    let suites =
        suites.map(|suite| templates.render(NAME, &Context::default().with("suite", &suite)));
    let suites = suites.collect::<Result<String>>()?;
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n"
    );
    Ok(xml.replace(
        |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    ))
}

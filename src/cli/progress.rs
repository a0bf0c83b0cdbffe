//! Shows verification as it goes: a bar on a terminal, and plain lines elsewhere.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal::{self, BAD, BUSY, GOOD};
use crate::check::Status;
use crate::verify::{Event, Events};

/// How long a log may stay silent while cargo works.
const QUIET: Duration = Duration::from_secs(10);

/// Runs `work` with somewhere to send its events.
pub fn showing<T>(work: impl FnOnce(Events) -> T) -> T {
    let style = ProgressStyle::with_template(
        "{spinner:>10.cyan} [{bar:20}] {pos}/{len} {elapsed} {wide_msg}",
    );
    let bar =
        ProgressBar::no_length().with_style(style.expect("valid template").progress_chars("=> "));
    let state = Mutex::new((BTreeMap::new(), Instant::now()));
    let result = work(&|event| {
        let (running, last_shown) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        let since_last = last_shown.elapsed();
        match event {
            Event::Planned { to_check: 0, .. } => return,
            Event::Planned { to_check, reused } => {
                let reused = if reused > 0 {
                    format!("; {reused} unchanged since passing")
                } else {
                    String::new()
                };
                terminal::status(
                    BUSY,
                    "Verifying",
                    format_args!("{}{reused}", terminal::counted(to_check, "folder")),
                );
                bar.set_length(to_check as u64);
                bar.enable_steady_tick(Duration::from_millis(120));
            }
            Event::Started(unit, check) if bar.is_hidden() => {
                terminal::status(
                    BUSY,
                    "Checking",
                    format_args!("{}: {}", unit.label, check.run),
                );
            }
            Event::Started(unit, check) => {
                running.insert(
                    unit.folder.clone(),
                    format!("{}: {}", unit.folder, check.name),
                );
            }
            Event::Working(unit, activity) if bar.is_hidden() => {
                if since_last < QUIET {
                    return;
                }
                terminal::status(BUSY, "Checking", format_args!("{}: {activity}", unit.label));
            }
            Event::Working(unit, activity) => {
                running.insert(unit.folder.clone(), format!("{}: {activity}", unit.folder));
            }
            Event::Finished(unit, report) => {
                let (style, word) = if report.status() == Status::Failed {
                    (BAD, "Failed")
                } else {
                    (GOOD, "Passed")
                };
                bar.suspend(|| {
                    terminal::status(
                        style,
                        word,
                        format_args!("{} in {:.1} s", unit.label, report.seconds),
                    )
                });
                bar.inc(1);
                running.remove(&unit.folder);
            }
        }
        *last_shown = Instant::now();
        bar.set_message(running.values().cloned().collect::<Vec<_>>().join(", "));
    });
    bar.finish_and_clear();
    result
}

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::terminal::{self, counted};
use crate::cli::{Exit, diff};
use crate::diagnostic::{Result, listing};
use crate::identify::{self, Difference, Finding};
use crate::tree::{Blob, File, RelPath, Tree};
use crate::{patch, series};

/// Say which lesson a folder is, and which of its files are edited or from other lessons
#[derive(clap::Args)]
#[command(after_help = "\
It needs only the zip, runs nothing and changes nothing. Line endings do not count as edits.

Examples:
  lessonsmith identify my-server --archive mcp-server.zip
  lessonsmith identify --archive ../mcp-server.zip --json")]
pub struct Args {
    /// The learner's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The course's zip, as `lessonsmith build` wrote it
    #[arg(long, value_name = "ZIP")]
    archive: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let (series, files) = series::open_archive(&self.archive)?;
        let finding = identify::identify(&self.dir, &series, &files)?;
        if self.json {
            terminal::say(as_json(&finding))?;
            return Ok(Exit::Done);
        }
        for line in summary(&finding) {
            // Titles and names are other people's text, and must not steer the terminal.
            terminal::say(line.replace(char::is_control, "\u{fffd}"))?;
        }
        for (path, difference) in &finding.differences {
            if let Difference::Edited { old, new, .. } = difference {
                terminal::say("")?;
                diff::print(&alone(path, old), &alone(path, new))?;
            }
        }
        Ok(Exit::Done)
    }
}

fn alone(path: &RelPath, content: &Blob) -> Tree {
    Tree::from_iter([(path.clone(), File::new(content.bytes()))])
}

fn summary(finding: &Finding) -> Vec<String> {
    let closest = &finding.candidates[finding.closest];
    let mut lines = vec![format!(
        "This folder is {}{}: {}",
        if finding.differences.is_empty() {
            ""
        } else {
            "closest to "
        },
        named(finding, &[finding.closest]),
        closest.lesson.title
    )];
    if !finding.ties.is_empty() {
        lines.push(format!(
            "It is just as close to {}.",
            named(finding, &finding.ties)
        ));
    }
    lines.push(format!(
        "{} the same as in {}/.",
        match finding.same {
            1 => "1 file is".to_owned(),
            same => counted(same, "file") + " are",
        },
        closest.folder
    ));

    let (mut edited, mut foreign, mut missing) = (Vec::new(), Vec::new(), Vec::new());
    for (path, difference) in &finding.differences {
        match difference {
            Difference::Edited { from, .. } if *from == [finding.closest] => {
                edited.push(path.to_string())
            }
            Difference::Edited { from, .. } => {
                edited.push(format!(
                    "{path}, compared with that of {}",
                    named(finding, from)
                ));
            }
            Difference::Foreign(from) => {
                foreign.push(format!("{path} is from {}", named(finding, from)))
            }
            Difference::Missing => missing.push(path.to_string()),
        }
    }
    let sections = [
        ("From another lesson", &foreign),
        ("Edited", &edited),
        ("Missing", &missing),
        ("In no lesson", &finding.own),
    ];
    for (heading, names) in sections.iter().filter(|(_, names)| !names.is_empty()) {
        lines.extend([String::new(), format!("{heading}:")]);
        lines.extend(names.iter().map(|name| format!("  {name}")));
    }
    lines
}

/// "lesson 3", "lessons 3 to 7, lesson 9" or "the exercise of lesson 4".
fn named(finding: &Finding, indexes: &[usize]) -> String {
    let all = indexes.iter().map(|at| &finding.candidates[*at]);
    let (exercises, lessons): (Vec<_>, Vec<_>) = all.partition(|candidate| candidate.is_exercise);
    if let ([], [exercise, ..]) = (&lessons[..], &exercises[..]) {
        return format!("the exercise of lesson {}", exercise.lesson.number);
    }
    let numbers: Vec<usize> = lessons
        .iter()
        .map(|candidate| candidate.lesson.number)
        .collect();
    let runs = numbers
        .chunk_by(|a, b| a.checked_add(1) == Some(*b))
        .map(|run| match run {
            [first, second] => format!("lessons {first} and {second}"),
            [first, .., last] => format!("lessons {first} to {last}"),
            _ => format!("lesson {}", run[0]),
        });
    listing(runs, ", ")
}

fn as_json(finding: &Finding) -> Value {
    let folders = |indexes: &[usize]| -> Value {
        (indexes
            .iter()
            .map(|at| finding.candidates[*at].folder.as_str()))
        .collect()
    };
    let differences = finding.differences.iter().map(|(path, difference)| match difference {
        Difference::Edited { from, old, new } => {
            let diff = patch::write_for_reading(&alone(path, old), &alone(path, new));
            json!({"path": path, "state": "edited", "from": folders(from), "diff": String::from_utf8_lossy(&diff)})
        }
        Difference::Foreign(from) => json!({"path": path, "state": "other_lesson", "from": folders(from)}),
        Difference::Missing => json!({"path": path, "state": "missing"}),
    });
    let own = (finding.own.iter()).map(|path| json!({"path": path, "state": "no_lesson"}));
    let closest = &finding.candidates[finding.closest];
    json!({
        "number": closest.lesson.number,
        "slug": closest.lesson.slug,
        "title": closest.lesson.title,
        "folder": closest.folder,
        "ties": folders(&finding.ties),
        "same": finding.same,
        "files": differences.chain(own).collect::<Value>(),
    })
}

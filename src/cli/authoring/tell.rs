//! The sentences that these commands share.

use std::path::{Path, PathBuf};

use crate::cli::Exit;
use crate::cli::terminal::{say, shown};
use crate::course::layout::WORK;
use crate::diagnostic::Result;
use crate::edit::{Edited, Outcome, Route, Verb};
use crate::merge::{Conflict, Kind};

/// `work/`, as it is reached from here.
pub fn work(root: &Path) -> String {
    match shown(&root.join(WORK)) {
        here if here == "." => format!("{WORK}/"),
        path => format!("{path}/"),
    }
}

/// "lesson 3", "lessons 3-7, 9".
pub fn lessons(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    format!(
        "lesson{} {}",
        if numbers.len() == 1 { "" } else { "s" },
        runs.join(", ")
    )
}

pub fn edits(edited: &[Edited]) -> Result<()> {
    edited.iter().try_for_each(|Edited { path, verb, route }| {
        let (verb, from) = match verb {
            Verb::New => ("new", String::new()),
            Verb::Changed => ("changed", String::new()),
            Verb::Deleted => ("deleted", String::new()),
            Verb::Renamed(old) => ("renamed", format!("{old} -> ")),
        };
        let route = match route {
            Some(Route::Include { from, .. }) => {
                format!(" (in the include `{from}`, for every lesson that has it)")
            }
            Some(Route::Template(template)) => {
                format!(" (cannot be saved: it is rendered from {template})")
            }
            None => String::new(),
        };
        say(format_args!("  {verb:8}  {from}{path}{route}"))
    })
}

pub fn conflicts(conflicts: &[Conflict]) -> Result<()> {
    conflicts.iter().try_for_each(
        |Conflict {
             path, kind, spare, ..
         }| {
            let what = match kind {
                Kind::BothChanged => "your change and this lesson alter the same part".to_owned(),
                Kind::BothAdded => "your change and this lesson both create it".to_owned(),
                Kind::DeletedEarlier => {
                    "this lesson alters it, but your change deletes it".to_owned()
                }
                Kind::DeletedLater => {
                    "your change alters it, but this lesson deletes it".to_owned()
                }
                Kind::Renamed(other) => {
                    format!("this lesson gives it this name, and your change calls it {other}")
                }
                Kind::Folder => "it is a file on one side and a folder on the other".to_owned(),
                Kind::Unresolvable(why) => format!(
                    "it must be written again, but {}",
                    why.replace('\n', "\n            ")
                ),
            };
            let how = match (spare, kind) {
                (Some(spare), _) => format!("; move {spare} to where it belongs, or delete it"),
                (_, Kind::DeletedEarlier | Kind::DeletedLater) => {
                    "; delete the file, or just its markers".to_owned()
                }
                _ => String::new(),
            };
            say(format_args!("  conflict  {path}: {what}{how}"))
        },
    )
}

pub fn kept(folder: &Option<PathBuf>) -> Result<()> {
    (folder.iter()).try_for_each(|folder| {
        say(format_args!(
            "A copy of what was set aside is in {}",
            shown(folder)
        ))
    })
}

/// After `edit` and `add`.
pub fn opened(root: &Path, outcome: &Outcome) -> Result<Exit> {
    kept(&outcome.kept)?;
    let (work, open) = (work(root), outcome.open.as_deref().unwrap_or_default());
    say(format_args!(
        "{work} holds {open}. Change it there, then run `lessonsmith save`."
    ))?;
    edits(&outcome.edited)?;
    Ok(Exit::Done)
}

/// After a change was carried to the end, or to a conflict.
pub fn carried(root: &Path, outcome: &Outcome) -> Result<Exit> {
    let (subject, work) = (&outcome.subject, work(root));
    edits(&outcome.edited)?;
    kept(&outcome.kept)?;
    if let (Some(open), [_, ..]) = (&outcome.open, &outcome.conflicts[..]) {
        say(format_args!(
            "Carrying {subject} stopped at {open}, which is now in {work}:"
        ))?;
        conflicts(&outcome.conflicts)?;
        say(
            "Put that right and run `lessonsmith save`, or give up with `lessonsmith abort`. The course has not changed yet.",
        )?;
        if outcome
            .conflicts
            .iter()
            .any(|conflict| matches!(conflict.kind, Kind::Unresolvable(_)))
        {
            say("`lessonsmith save --keep-locks` goes on without cargo.")?;
        }
        return Ok(Exit::NeedsAuthor);
    }
    let mut repeated = std::collections::BTreeMap::<_, Vec<usize>>::new();
    outcome
        .repeated
        .iter()
        .for_each(|(number, path)| repeated.entry(path).or_default().push(*number));
    for (path, numbers) in repeated {
        say(format_args!(
            "Used your resolution of {path} again in {}.",
            lessons(&numbers)
        ))?;
    }
    match &outcome.changed[..] {
        _ if !outcome.is_written => say("Nothing has changed.")?,
        [] => say(format_args!("Saved {subject}."))?,
        changed => say(format_args!(
            "Saved {subject}. The code of {} changed.",
            lessons(changed)
        ))?,
    }
    outcome.notes.iter().try_for_each(say)?;
    (outcome.open.iter()).try_for_each(|open| say(format_args!("{work} still holds {open}.")))?;
    Ok(Exit::Done)
}

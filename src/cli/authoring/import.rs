use std::path::PathBuf;

use super::{begin_in, tell};
use crate::cli::terminal::{self, counted, say, shown};
use crate::cli::{Exit, Place};
use crate::diagnostic::{Result, listing};
use crate::exchange::{self, Excluded, Import, Imported, Replacement, Revisions};

/// Append folders or commits as lessons, making a course if there is none
#[derive(clap::Args)]
#[command(after_help = "\
Nothing that is imported is run. With `-C DIR`, the course is DIR itself, made if need be.

Examples:
  lessonsmith import -C course --folders tutorial/step-*
  lessonsmith import --git ../app                    every commit that leads to HEAD
  lessonsmith import --git ../app start..main        those after `start`
  lessonsmith import --git ../app 'v*'               one lesson for each of these tags
  lessonsmith import --folders book/ch* --include resources --replace ../../resources=resources")]
pub struct Args {
    /// One folder for each lesson, in natural order: step-2 before step-10
    #[arg(long, value_name = "DIR", num_args = 1.., required_unless_present = "git", conflicts_with = "git")]
    folders: Vec<PathBuf>,
    /// A git repository on this machine, or a folder in one
    #[arg(long, value_name = "REPO")]
    git: Option<PathBuf>,
    /// A range, for its first-parent commits; or tags, branches and commits, for one lesson each
    #[arg(value_name = "REV", conflicts_with = "folders")]
    revisions: Vec<String>,
    /// Take all the first-parent commits that lead to REV
    #[arg(long, conflicts_with = "folders")]
    history: bool,
    /// Keep the folders, tags or branches in the order given
    #[arg(long)]
    in_order: bool,
    /// Store this folder once, and give each imported lesson a copy
    #[arg(long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Replace this text in every text file
    #[arg(long, value_name = "OLD=NEW")]
    replace: Vec<Replacement>,
    /// Leave out what matches this pattern, written as in a .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

impl Args {
    pub fn run(mut self, place: &Place) -> Result<Exit> {
        let excluded = Excluded::new(&self.exclude)?;
        let source = if let Some(repository) = &self.git {
            let revisions = Revisions {
                names: &self.revisions,
                history: self.history,
                in_order: self.in_order,
            };
            exchange::read_history(repository, &revisions, &excluded)?
        } else {
            if !self.in_order {
                // Part by part, so that `57/` comes before `57a/`.
                self.folders.sort_by(|a, b| {
                    let parts = a
                        .iter()
                        .zip(b)
                        .map(|(a, b)| alphanumeric_sort::compare_os_str(a, b));
                    parts
                        .fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
                        .then(a.cmp(b))
                });
            }
            exchange::read_folders(&self.folders, &self.include, &excluded)?
        };
        let import = Import {
            source,
            includes: &self.include,
            replacements: &self.replace,
            excluded: &excluded,
        };
        let folder = place
            .directory
            .clone()
            .or(place.root().ok())
            .unwrap_or(place.start());
        let transaction = begin_in(&folder)?;
        let (imported, root) = (import.run(&transaction)?, shown(&transaction.root));
        drop(transaction);
        self.report(imported, &root)?;
        Ok(Exit::Done)
    }

    fn report(&self, imported: Imported, root: &str) -> Result<()> {
        let numbers: Vec<usize> = imported.lessons.collect();
        let course = if imported.is_new {
            "a new course"
        } else {
            "the course"
        };
        let root = if root == "." { "this folder" } else { root };
        say(format_args!(
            "Imported {} into {course} in {root}.",
            tell::lessons(&numbers)
        ))?;
        if let ([name], false, 1) = (
            &self.revisions[..],
            self.history || self.revisions.concat().contains(".."),
            numbers.len(),
        ) {
            say(format_args!(
                "For every commit that leads to {name}, run `lessonsmith undo` and add `--history`."
            ))?;
        }
        if !imported.skipped.is_empty() {
            say(format_args!(
                "Left out: {}",
                listing(&imported.skipped, ", ")
            ))?;
        }
        for (Replacement { old, new }, count) in self.replace.iter().zip(imported.replaced) {
            say(format_args!(
                "Replaced `{old}` with `{new}` in {}.",
                counted(count, "lesson")
            ))?;
        }
        tell::kept(&imported.kept)?;
        if !imported.references.is_empty() {
            let lines = imported.references.iter().map(|reference| {
                let ((path, line), lessons) =
                    (&reference.example, tell::lessons(&reference.lessons));
                format!("{} in {lessons}, first at {path}:{line}", reference.target)
            });
            say(format_args!(
                "These paths seem to lead outside their lesson:\n  {}",
                listing(lines, "\n  ")
            ))?;
            say(
                "To bring such files in, run `lessonsmith undo`, and import with `--include DIR --replace OLD=NEW`.",
            )?;
        }
        if let Some(fault) = imported.fault {
            terminal::note("`lessonsmith build` will refuse the course until this is put right:");
            terminal::error(&fault);
        }
        Ok(())
    }
}

//! Arguments, progress and exit codes. Each command has a file.

mod authoring;
mod build;
mod cache;
mod completions;
mod diff;
mod list;
mod progress;
mod reading;
mod report;
mod templates;
mod terminal;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::course::{self, Course};
use crate::diagnostic::Result;
use crate::{edit, process, transaction};

/// Builds a step-by-step code course: one verified, self-contained folder per lesson, and a zip.
#[derive(Parser)]
#[command(
    name = "lessonsmith",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  lessonsmith init my-course       start a course
  lessonsmith edit 3               change lesson 3 in work/; then `lessonsmith save`
  lessonsmith build                check every lesson, and write dist/

Exit codes: 0 done; 1 a check failed or a merge needs you; 2 bad usage or a bad course."
)]
pub struct Cli {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Args),
    Verify(verify::Args),
    List(list::Args),
    Diff(diff::Args),
    #[command(flatten)]
    Authoring(authoring::Command),
    #[command(flatten)]
    Reading(reading::Command),
    Templates(templates::Args),
    Cache(cache::Args),
    Completions(completions::Args),
}

/// Where a command looks for its course.
#[derive(clap::Args)]
struct Place {
    /// Use the course in DIR [default: the nearest course.toml at or above this folder]
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 900)]
    directory: Option<PathBuf>,
}

impl Place {
    fn start(&self) -> PathBuf {
        self.directory.clone().unwrap_or_else(|| ".".into())
    }

    fn root(&self) -> Result<PathBuf> {
        course::find_root(&self.start())
    }

    fn course(&self) -> Result<Course> {
        transaction::open(&self.root()?)
    }

    /// The course, for a command whose verdict an author could take to cover `work/`.
    fn course_to_check(&self) -> Result<Course> {
        let course = self.course()?;
        if let Some(subject) = edit::unsaved(&course.root) {
            terminal::status(
                terminal::BAD,
                "Unsaved",
                format_args!("{subject} is left out; `lessonsmith save` takes it in"),
            );
        }
        Ok(course)
    }
}

/// How a command ended, when it was not by an error.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    /// A check failed, or a merge needs the author.
    NeedsAuthor = 1,
}

const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;
/// Room for parsing code nested as deeply as the limit allows. Only what is used takes memory.
const STACK: usize = 64 << 20;

pub fn main() -> ExitCode {
    let Cli { place, command } = Cli::parse();
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK)
        .build_global();
    let _ = ctrlc::set_handler(|| {
        // Every write survives a kill, so only children are worth waiting for.
        if process::interrupt() {
            std::thread::sleep(Duration::from_secs(3));
        }
        std::process::exit(INTERRUPTED.into());
    });
    let run = move || match command {
        Command::Build(args) => args.run(&place),
        Command::Verify(args) => args.run(&place),
        Command::List(args) => args.run(&place),
        Command::Diff(args) => args.run(&place),
        Command::Authoring(command) => command.run(&place),
        Command::Reading(command) => command.run(&place),
        Command::Templates(args) => args.run(&place),
        Command::Cache(args) => args.run(),
        Command::Completions(args) => args.run(),
    };
    let thread = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(run)
        .expect("a thread can start");
    let ended = thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    ExitCode::from(match ended {
        Ok(exit) => exit as u8,
        Err(_) if process::interrupted() => INTERRUPTED,
        Err(error) => {
            terminal::error(&error);
            BAD_INPUT
        }
    })
}

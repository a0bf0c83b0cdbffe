use crate::cli::terminal::{self, GOOD};
use crate::cli::{Exit, Place};
use crate::diagnostic::Result;
use crate::serve::Server;

/// Show the reader on this machine, rebuilt and reloaded on every change
#[derive(clap::Args)]
#[command(after_help = "\
It runs no checks and writes nothing into the course. Lessons that have passed `lessonsmith verify`
as they are now show as passed, and the others as not run.

Examples:
  lessonsmith serve
  lessonsmith serve --port 8080")]
pub struct Args {
    /// Listen on this port; 0 takes any free one [default: the first free one from 3000]
    #[arg(long, short)]
    port: Option<u16>,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let root = place.root()?;
        let server = Server::bind(self.port)?;
        terminal::say(format_args!("Serving on {} until Ctrl-C", server.address()))?;
        server.run(&root, |built| match built {
            Ok(time) => terminal::status(
                GOOD,
                "Built",
                format_args!("the reader in {:.2} s", time.as_secs_f64()),
            ),
            Err(error) => terminal::error(error),
        })
    }
}

use clap::CommandFactory;

use super::{Cli, Exit, terminal};
use crate::diagnostic::Result;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith completions bash > ~/.local/share/bash-completion/completions/lessonsmith
  lessonsmith completions fish > ~/.config/fish/completions/lessonsmith.fish")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "lessonsmith", &mut script);
        terminal::write(&script)?;
        Ok(Exit::Done)
    }
}

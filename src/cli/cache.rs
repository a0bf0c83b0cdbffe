use indicatif::HumanBytes;

use super::{Exit, terminal};
use crate::cache::Cache;
use crate::diagnostic::Result;

/// Show where the cache is and how large, or empty it
#[derive(clap::Args)]
#[command(after_help = "\
LESSONSMITH_CACHE_DIR moves the cache, and LESSONSMITH_CACHE_MIB sets the size that it is kept to.

Examples:
  lessonsmith cache
  lessonsmith cache --clear")]
pub struct Args {
    /// Remove every result and scratch build that no running command is using
    #[arg(long)]
    clear: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let cache = Cache::open()?;
        if self.clear {
            terminal::say(format_args!("Removed {}", HumanBytes(cache.shrink_to(0)?)))?;
        }
        let (root, size, limit) = (
            cache.root.display(),
            HumanBytes(cache.size()),
            HumanBytes(cache.limit),
        );
        terminal::say(format_args!("{root}: {size} of at most {limit}"))?;
        Ok(Exit::Done)
    }
}

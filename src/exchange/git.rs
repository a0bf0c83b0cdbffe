//! Runs git.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::diagnostic::{Error, Result};
use crate::process;
use crate::tree::Blob;

const TIME: Duration = Duration::from_secs(3600);

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Set inside a hook, these would point git at another repository.
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
    ] {
        git.env_remove(name);
    }
    // Fetching a missing object could run a program that the repository names.
    git.env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "none");
    git.arg("-C").arg(folder).args(arguments);
    git
}

pub fn cannot_start(error: std::io::Error) -> Error {
    let missing = error.kind() == ErrorKind::NotFound;
    let error = Error::new(format!("cannot run git: {error}"));
    if missing {
        error.help("install git, or use `--folders`")
    } else {
        error
    }
}

/// What git prints, for commands that print little.
pub fn run(folder: &Path, arguments: &[&str], stdin: Option<Blob>) -> Result<String> {
    let finished = process::run(command(folder, arguments), stdin, TIME).map_err(cannot_start)?;
    if !finished.succeeded() {
        let said = finished.stderr.trim().replace("fatal: ", "");
        return Err(Error::new(format!(
            "git cannot go on in {}: {said}",
            folder.display()
        )));
    }
    Ok(finished.stdout)
}

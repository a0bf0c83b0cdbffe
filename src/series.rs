//! `series.json`: what a built series says of itself, so that its zip can be used without the course.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::check::{Check, Status};
use crate::diagnostic::{Cannot, Error, Result};
use crate::tree::{Hash, RelPath, Tree};
use crate::{archive, limits};

pub const FILE: &str = "series.json";
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Series {
    pub format: u32,
    pub name: String,
    pub title: String,
    /// Names only, never values.
    pub pass_env: Vec<String>,
    pub lessons: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub number: usize,
    pub slug: String,
    pub title: String,
    pub summary: String,
    pub capabilities: Vec<String>,
    #[serde(flatten)]
    pub delivered: Folder,
    pub exercise: Option<Folder>,
}

#[derive(Serialize, Deserialize)]
pub struct Folder {
    pub folder: RelPath,
    pub status: Status,
    pub toolchain: Vec<String>,
    pub checks: Vec<CheckEntry>,
    /// Which of the files are pages and checksums, not the lesson's code or data.
    pub generated: Vec<RelPath>,
    pub files: BTreeMap<RelPath, Hash>,
}

#[derive(Serialize, Deserialize)]
pub struct CheckEntry {
    #[serde(flatten)]
    pub check: Check,
    pub status: Status,
}

/// Opens a zip that `build` wrote: its description, and its files without the top folder.
pub fn open_archive(zip: &Path) -> Result<(Series, Tree)> {
    let file = std::fs::File::open(zip).cannot("read", zip)?;
    let opened = archive::unpack(BufReader::new(file)).and_then(|all| describe(&all));
    opened.map_err(|error| error.within(zip.display()))
}

fn describe(all: &Tree) -> Result<(Series, Tree)> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let foreign = |why: String| Error::new(why).help("use the zip that `lessonsmith build` wrote");
    let at_top = |path: &RelPath| path.split_once('/').is_some_and(|(_, rest)| rest == FILE);
    let Some((path, file)) = all.iter().find(|(path, _)| at_top(path)) else {
        return Err(foreign(format!("there is no {FILE} in its top folder")));
    };
    let damaged = |why| foreign(format!("{FILE} is damaged: {why}"));
    if serde_json::from_slice::<Version>(file.bytes())
        .map_err(damaged)?
        .format
        > FORMAT
    {
        return Err(Error::new("a newer lessonsmith made it").help("upgrade lessonsmith"));
    }
    let series: Series = serde_json::from_slice(file.bytes()).map_err(damaged)?;
    limits::LESSONS.check(series.lessons.len() as u64, "the number of lessons")?;
    Ok((
        series,
        all.subtree(path.folders().next().unwrap_or_default()),
    ))
}

//! What a new course starts with.

use std::path::Path;

use crate::course::Course;
use crate::course::layout::{COURSE, LESSONS};
use crate::diagnostic::{Error, Result};
use crate::exchange::{name_for, tell_git};
use crate::transaction::{Change, Record, Transaction};
use crate::tree::{File, RelPath, Tree};

pub const WORKFLOW: &str = ".github/workflows/course.yml";

macro_rules! starter {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("starter/", $name)))),*]
    };
}

/// Its code is in patches, since `cargo package` drops a folder that has a Cargo.toml.
const STARTER: [(&str, &str); 12] = starter![
    "course.toml",
    "data/guests.txt",
    "lessons/01-hello/changes.patch",
    "lessons/01-hello/lesson.md",
    "lessons/01-hello/lesson.toml",
    "lessons/02-guests/changes.patch",
    "lessons/02-guests/lesson.md",
    "lessons/02-guests/lesson.toml",
    "lessons/03-together/changes.patch",
    "lessons/03-together/lesson.md",
    "lessons/03-together/lesson.toml",
    "templates/lesson/.cargo/config.toml",
];

/// Files that would take effect here if they were stored under their own names.
const RENAMED: [(&str, &str); 2] = [
    (WORKFLOW, include_str!("starter/workflow.yml")),
    ("templates/lesson/.gitignore", "/target/\n"),
];

/// Refuses a folder in which the starter would replace or mix with something.
pub fn check_room(root: &Path) -> Result<()> {
    let is_used = |name: &&str| match root.join(name).read_dir() {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => root.join(name).symlink_metadata().is_ok(),
    };
    let names = [COURSE, LESSONS, "templates", "data", WORKFLOW];
    names.into_iter().find(is_used).map_or(Ok(()), |name| {
        Err(Error::new(format!("{} has {name} already", root.display()))
            .help("start the course in a new folder, with `lessonsmith init DIR`"))
    })
}

/// Writes the starter course.
pub fn init(transaction: &Transaction) -> Result<()> {
    let root = &transaction.root;
    check_room(root)?;
    let name = name_for(root);
    let file = |(path, text): (&str, &str)| {
        // A checkout on Windows may have converted the line endings.
        let text = text.replace("\r\n", "\n").replace("NAME", &name);
        (RelPath::known(path), File::new(text))
    };
    let mut files: Tree = STARTER.into_iter().chain(RENAMED).map(file).collect();
    let (course, mut before) = (Course::parse(root, files.clone())?, Tree::default());
    tell_git(transaction, &course, &mut before, &mut files)?;
    let change = Change {
        course: Some(Record::new("the start of the course", &before, &files)),
        ..Change::default()
    };
    transaction.commit(change).map(drop)
}

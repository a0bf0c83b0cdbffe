//! What the files and folders of a course are called, and what a wrong name means.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Error, Result, nearest};
use crate::limits;
use crate::tree::{RelPath, Tree};

pub const COURSE: &str = "course.toml";
pub const LESSONS: &str = "lessons";
pub const TEMPLATES: &str = "templates";
pub const DIST: &str = "dist";
pub const WORK: &str = "work";
pub const STATE: &str = ".lessonsmith";

pub const PATCH: &str = "changes.patch";
pub const MANIFEST: &str = "lesson.toml";
pub const TEXT: &str = "lesson.md";
pub const TASK: &str = "exercise.md";
pub const STARTER: &str = "starter";

/// Only these are delivered from beside lesson.md: nothing that a build could pick up unverified.
const PICTURES: [&str; 10] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "mp4", "webm", "pdf",
];

pub struct LessonFolder {
    /// `lessons/07-roles`.
    pub dir: RelPath,
    /// The number in its name, which need not be its position.
    pub order: u64,
    pub slug: String,
}

/// The lessons' folders, in order.
pub fn lesson_folders(files: &Tree) -> Result<Vec<LessonFolder>> {
    const SHAPE: &str = "a lesson is a folder named NUMBER-SLUG, such as lessons/03-search";
    let mut dirs = BTreeSet::new();
    for (path, _) in files.below(LESSONS) {
        match path.folders().nth(1) {
            Some(dir) => drop(dirs.insert(dir)),
            None if path.name().starts_with(['.', '_'])
                || path.name().to_lowercase().starts_with("readme") => {}
            None => return Err(Error::new(format!("{path} belongs to no lesson")).help(SHAPE)),
        }
    }
    limits::LESSONS.check(dirs.len() as u64, "the number of lessons")?;
    let mut folders = BTreeMap::new();
    let mut slugs = BTreeMap::new();
    for dir in dirs {
        let dir = RelPath::new(dir)?;
        if dir.name().starts_with(['.', '_']) {
            continue;
        }
        let parts = dir
            .name()
            .split_once('-')
            .and_then(|(order, slug)| Some((number(order)?, slug.to_owned())));
        let (order, slug) = parts
            .ok_or_else(|| Error::new(format!("{dir} is not named like a lesson")).help(SHAPE))?;
        check_slug(&slug).map_err(|error| error.within(&dir))?;
        let twins = |other: &RelPath, what| {
            Error::new(format!("{other} and {dir} have the same {what}")).help("rename one of them")
        };
        if let Some(other) = slugs.insert(slug.to_lowercase(), dir.clone()) {
            return Err(twins(&other, "slug"));
        }
        if let Some(other) = folders.insert(
            order,
            LessonFolder {
                dir: dir.clone(),
                order,
                slug,
            },
        ) {
            return Err(twins(&other.dir, "number"));
        }
    }
    Ok(folders.into_values().collect())
}

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// Reads `3` and `lesson-03`.
pub fn position(name: &str) -> Option<usize> {
    number(name.strip_prefix("lesson-").unwrap_or(name))?
        .try_into()
        .ok()
}

pub fn check_slug(slug: &str) -> Result<()> {
    let fault = if slug.is_empty() || position(slug).is_some() {
        Some("it would be taken for a lesson's position".to_owned())
    } else if slug.contains(['/', '\\']) || slug.starts_with('-') {
        Some("it has a slash in it, or starts with `-`".to_owned())
    } else {
        crate::tree::name_fault(&format!("01-{slug}"))
    };
    fault.map_or(Ok(()), |fault| {
        Err(Error::new(format!("`{slug}` cannot be a slug: {fault}"))
            .help("use a word or two, such as `first-tool`"))
    })
}

/// `number` with two digits, or as many as the last lesson needs.
pub fn padded(number: usize, count: usize) -> String {
    format!("{number:0width$}", width = count.to_string().len().max(2))
}

pub fn is_picture(path: &RelPath) -> bool {
    PICTURES.contains(&path.extension().as_str())
}

/// Refuses a file that looks meant for the lesson but would not be read. `path` is below `dir`.
pub fn check_name(dir: &RelPath, path: &RelPath) -> Result<()> {
    let known = [PATCH, MANIFEST, TEXT, TASK, STARTER];
    let top = path.split('/').next().unwrap_or(path);
    let is_file = top == path.as_str();
    if top.starts_with(['.', '_'])
        || is_picture(path)
        || (known.contains(&top) && is_file != (top == STARTER))
    {
        return Ok(());
    }
    let lower = top.to_lowercase();
    let by_ending = match path.extension().as_str() {
        "patch" | "diff" => Some(PATCH),
        "toml" if path.name() != "Cargo.toml" => Some(MANIFEST),
        "md" | "markdown" => Some(TEXT),
        _ => None,
    };
    let meant = (known.into_iter().find(|name| lower.starts_with(name)))
        .or_else(|| nearest(top, known))
        .or(by_ending.filter(|_| is_file));
    let hint = match meant {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!(
            "a lesson's folder holds {PATCH}, {MANIFEST}, {TEXT}, pictures, {TASK} and {STARTER}/; its code is changed with `lessonsmith edit`"
        ),
    };
    Err(Error::new(format!("{dir}/{path} would never be read"))
        .help(hint)
        .help("to keep a file of your own here, start its name with `_`"))
}

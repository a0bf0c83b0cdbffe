//! Where each page is, and where a link in a lesson's text leads in the reader.
//!
//! Every page of a lesson is directly in `reader/lesson-NN/`, so one address serves on them all.

use super::history::History;
use super::{FOLDER, INDEX};
use crate::handout::{self, Delivered, Delivery};
use crate::markdown;
use crate::tree::{Hash, RelPath};

/// From a lesson's page to the top of the series.
pub const ROOT: &str = "../../";

pub const TEXT: &str = "index.html";
pub const CHANGES: &str = "changes.html";
pub const FILES: &str = "files.html";
pub const DELIVERY: &str = "delivery.html";
pub const EXERCISE: &str = "exercise.html";

/// Names a file's page and its anchor among changes. It has nothing that a host or a file system
/// could treat specially: no dots, no capitals, and little length.
pub fn id(path: &str) -> String {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let name = words.join("-").to_ascii_lowercase();
    let name = name[name.len().saturating_sub(32)..].trim_start_matches('-');
    let name = if name.is_empty() { "file" } else { name };
    format!("{name}-{}", &Hash::of(path).short()[..10])
}

/// How a browser can show a file without running it. An SVG runs nothing inside `<img>`.
pub fn medium(path: &RelPath) -> Option<&'static str> {
    match path.extension().as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp" | "avif" | "ico" => Some("image"),
        "mp4" | "webm" => Some("video"),
        "pdf" => Some("document"),
        _ => None,
    }
}

pub struct Addresses<'a> {
    pub delivery: &'a Delivery<'a>,
    pub history: &'a History<'a>,
}

impl Addresses<'_> {
    fn folder(&self, lesson: usize) -> &RelPath {
        &self.delivery.lessons[lesson - 1].handout.folder
    }

    /// Where one of a lesson's pages is in the output.
    pub fn path(&self, lesson: usize, page: &str) -> RelPath {
        RelPath::known(&format!("{FOLDER}/{}/{page}", self.folder(lesson)))
    }

    pub fn page(&self, lesson: usize, page: &str) -> String {
        format!("../{}/{page}", self.folder(lesson))
    }

    /// The page of the version that `lesson` has. The query tells its script whose it is this time.
    pub fn version(&self, id: &str, first: usize, lesson: usize) -> String {
        match first == lesson {
            true => format!("../{}/{id}.html", self.folder(first)),
            false => format!("../{}/{id}.html?lesson={lesson}", self.folder(first)),
        }
    }

    /// The page that shows a file of a lesson's folder, if one does.
    pub fn file(&self, lesson: usize, path: &str) -> Option<String> {
        let handout = &self.delivery.lessons[lesson - 1].handout;
        match handout.files.entry(path)?.0 {
            _ if path == handout.page => Some(self.page(lesson, TEXT)),
            _ if path == handout::DELIVERY => Some(self.page(lesson, DELIVERY)),
            path => {
                let [first, _] = self.history.span(path, lesson)?;
                Some(self.version(&id(path), first, lesson))
            }
        }
    }

    /// Where `target`, written on the delivered `page`, leads. It is never a lesson's own file, which
    /// a browser might run, and `None` for what should be no link at all.
    pub fn link(&self, page: &str, target: &str) -> Option<String> {
        if markdown::is_external(target) {
            let (scheme, _) = target.split_once(':').unwrap_or_default();
            return match scheme.to_ascii_lowercase().as_str() {
                _ if target.starts_with("//") => Some(format!("https:{target}")),
                "http" | "https" | "mailto" => Some(target.to_owned()),
                _ => None,
            };
        }
        let (path, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
        if path.is_empty() {
            return Some(fragment.to_owned());
        }
        let path = markdown::resolve(page, path)?;
        let files = &self.delivery.files;
        if !(path.is_empty() || files.contains(&path) || files.has_folder(&path)) {
            return None;
        }
        let lessons = &self.delivery.lessons;
        let within = path.strip_prefix("exercises/").unwrap_or(&path);
        let (folder, rest) = within.split_once('/').unwrap_or((within, ""));
        let by_folder = |lesson: &Delivered| lesson.handout.folder.as_str().cmp(folder);
        let Ok(index) = lessons.binary_search_by(by_folder) else {
            return Some(format!("{ROOT}{INDEX}"));
        };
        let (lesson, delivered) = (index + 1, &lessons[index]);
        // Pages keep their headings. A file is shown as source, which has only lines.
        let (address, has_anchor) = match &delivered.exercise {
            Some(exercise) if within != path => {
                (self.page(lesson, EXERCISE), rest == exercise.page)
            }
            _ if rest.is_empty() => (self.page(lesson, TEXT), false),
            _ => match self.file(lesson, rest) {
                Some(address) => {
                    let is_page = [delivered.handout.page, handout::DELIVERY].contains(&rest);
                    (address, is_page || fragment.starts_with("#L"))
                }
                None => (self.page(lesson, FILES), false),
            },
        };
        Some(address + if has_anchor { fragment } else { "" })
    }

    /// The source of a picture on the delivered `page`, if it can be shown with no network.
    pub fn image(&self, page: &str, target: &str) -> Option<String> {
        if markdown::is_external(target) {
            return target.starts_with("data:image/").then(|| target.to_owned());
        }
        let path = markdown::resolve(page, target.split('#').next()?)?;
        let (path, _) = self.delivery.files.entry(&path)?;
        (medium(path)? == "image").then(|| format!("{ROOT}{}", markdown::url(path)))
    }
}

//! The files of one lesson's folder, as its file browser lists them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::addresses::FILES;
use super::site::Site;
use crate::handout::Delivered;

/// A top folder with more files is listed only in lessons that change it; others link there.
const REPEATED_FILES: usize = 30;

#[derive(Serialize)]
pub struct Folder<'a> {
    /// Empty for the top.
    path: &'a str,
    files: Vec<Entry<'a>>,
    /// In place of `files`, for a large folder that is as an earlier lesson has it.
    same_as: Option<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    address: Option<String>,
    /// The label of the lesson that last changed it. Generated pages have none.
    changed_in: Option<&'a str>,
}

pub fn folders<'a>(site: &'a Site, delivered: &'a Delivered) -> Vec<Folder<'a>> {
    let (number, files) = (delivered.lesson.number, &delivered.handout.files);
    let addresses = site.addresses();
    let label = |lesson: usize| site.lessons[lesson - 1].label.as_str();
    let mut folders: BTreeMap<&str, Folder> = BTreeMap::new();
    let all: Vec<_> = files.paths().collect();
    for paths in all.chunk_by(|a, b| a.folders().next() == b.folders().next()) {
        let top = paths[0]
            .folders()
            .next()
            .filter(|_| paths.len() > REPEATED_FILES);
        let changed = top.and_then(|top| site.history.folder_changed(top, number));
        if let Some((top, lesson)) = top.zip(changed.filter(|lesson| *lesson < number)) {
            let same_as = Entry {
                name: top,
                address: Some(addresses.page(lesson, FILES)),
                changed_in: Some(label(lesson)),
            };
            folders.entry(top).or_insert(Folder::new(top)).same_as = Some(same_as);
            continue;
        }
        for path in paths {
            let folder = path.folders().next_back().unwrap_or_default();
            let folder = folders.entry(folder).or_insert(Folder::new(folder));
            folder.files.push(Entry {
                name: path.name(),
                address: addresses.file(number, path),
                changed_in: site
                    .history
                    .span(path, number)
                    .map(|[first, _]| label(first)),
            });
        }
    }
    // What a learner came for goes first: the code, then data and settings.
    let source = &delivered.lesson.source;
    let mut folders: Vec<Folder> = folders.into_values().collect();
    folders.sort_by_cached_key(|Folder { path, .. }| {
        (
            path.starts_with('.'),
            !path.is_empty() && !source.has_folder(path),
        )
    });
    folders
}

impl<'a> Folder<'a> {
    fn new(path: &'a str) -> Self {
        Self {
            path,
            files: Vec::new(),
            same_as: None,
        }
    }
}

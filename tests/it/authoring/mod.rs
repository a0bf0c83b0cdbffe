//! The commands that change a course.

mod capturing;
mod conflicts;
mod editing;
mod exchange;
#[cfg(unix)]
mod faults;
mod guide;
mod locks;
mod merging;
mod properties;
mod reshaping;

use std::fs;

use crate::support::{Files, Project, Run, snapshot};

impl Project {
    /// Runs a command that has no spaces within its arguments.
    fn does(&self, line: &str) -> Run {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    /// Every lesson's source.
    #[track_caller]
    fn sources(&self) -> Vec<Files> {
        let out = tempfile::tempdir().unwrap();
        self.run(&["export", "--folders", out.path().to_str().unwrap()])
            .ok();
        let mut folders: Vec<_> = fs::read_dir(out.path())
            .unwrap()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        folders.sort();
        folders.iter().map(|folder| snapshot(folder)).collect()
    }

    /// One file in every lesson; `-` where it is absent.
    #[track_caller]
    fn versions(&self, path: &str) -> Vec<String> {
        let text = |files: &Files| {
            files.get(path).map_or("-".into(), |file| {
                String::from_utf8_lossy(&file.0).into_owned()
            })
        };
        self.sources().iter().map(text).collect()
    }

    /// The files that an author would commit.
    fn stored(&self) -> Files {
        let mut files = snapshot(&self.path(""));
        files.retain(|path, _| !path.starts_with("work/") && !path.starts_with(".lessonsmith/"));
        files
    }

    fn folders(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("lessons")).unwrap().flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[track_caller]
    fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in {path}:\n{text}");
        self.write(path, text.replacen(old, new, 1))
    }

    fn delete(&self, path: &str) -> &Self {
        lessonsmith::disk::remove(&self.path(path)).unwrap();
        self
    }

    /// Opens a lesson, writes one file and saves.
    fn saves(&self, lesson: &str, path: &str, content: impl AsRef<[u8]>) -> Run {
        self.run(&["edit", lesson]).ok();
        self.write(&format!("work/{path}"), content).does("save")
    }
}

/// A course with a lesson for each version of one file. The slugs are `a`, `b` and so on.
fn series(path: &str, versions: &[&str]) -> Project {
    let mut project = Project::new("");
    for (version, slug) in versions.iter().zip('a'..) {
        project.lesson(&slug.to_string(), &[(path, version)]);
    }
    project
}

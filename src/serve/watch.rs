//! Notices changes to a course by looking at its files' sizes and times.
//!
//! Unlike the system's notifications, this also works on network drives, in containers and through
//! symbolic links, and needs no care for folders that come and go.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use walkdir::{DirEntry, WalkDir};

use crate::cache::{Cache, Shelf};
use crate::course::layout::{COURSE, LESSONS, TEMPLATES};
use crate::course::manifest::CourseManifest;
use crate::disk::{self, Walk};
use crate::limits;
use crate::tree::RelPath;

const PAUSE: Duration = Duration::from_millis(100);
/// Time for an editor or `save` to write the rest of its files.
const SETTLING: Duration = Duration::from_millis(30);

pub struct Watcher {
    root: PathBuf,
    /// Gains a file when `verify`, run beside us, passes a lesson.
    receipts: Option<PathBuf>,
    seen: u64,
}

impl Watcher {
    pub fn new(root: &Path) -> Self {
        let mut watcher = Self {
            root: root.to_owned(),
            receipts: Cache::open()
                .ok()
                .map(|cache| cache.folder(Shelf::Receipts)),
            seen: 0,
        };
        watcher.seen = watcher.look();
        watcher
    }

    /// Returns once something differs from the last time, even if it changed before this call.
    pub fn wait(&mut self) {
        loop {
            let start = Instant::now();
            if self.look() != self.seen {
                break;
            }
            // However large the course, looking takes a small share of one core.
            sleep(PAUSE.max(start.elapsed() * 20));
        }
        sleep(SETTLING);
        self.seen = self.look();
    }

    fn look(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let own = [COURSE, LESSONS, TEMPLATES].map(RelPath::known);
        for input in own.into_iter().chain(self.includes().unwrap_or_default()) {
            let top = input.under(&self.root);
            let is_input = |entry: &DirEntry| {
                let path = entry.path().strip_prefix(&top).unwrap_or(entry.path());
                !disk::is_dropping(&top, path, entry.file_type().is_dir())
            };
            let entries = WalkDir::new(&top).follow_links(true).sort_by_file_name();
            let entries = entries.into_iter().filter_entry(is_input).flatten();
            for entry in entries.take(limits::FILES.get() as usize) {
                entry.path().hash(&mut hasher);
                if let Some(file) = entry.metadata().ok().filter(|found| found.is_file()) {
                    (file.len(), file.modified().ok()).hash(&mut hasher);
                }
            }
        }
        let receipts = self.receipts.as_ref();
        (receipts.and_then(|folder| folder.metadata().ok()?.modified().ok())).hash(&mut hasher);
        hasher.finish()
    }

    /// `None` while course.toml is broken, and then only that file matters.
    fn includes(&self) -> Option<Vec<RelPath>> {
        let walk = Walk {
            within: std::slice::from_ref(&self.root),
            skip: &|_, _| false,
            file_limit: limits::TEXT,
        };
        let file = disk::read_file(&self.root.join(COURSE), &walk).ok()?;
        let files = [(RelPath::known(COURSE), file)].into_iter().collect();
        let (manifest, _) = CourseManifest::from_files(&files).ok()?;
        let includes = manifest.includes.iter();
        Some(includes.map(|include| include.from().clone()).collect())
    }
}

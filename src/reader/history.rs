//! Each file's versions through the series, followed across renames.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use crate::handout::Delivered;
use crate::patch::{self, Change};
use crate::tree::{RelPath, Tree};

/// What one lesson did to a file.
pub struct Step<'a> {
    pub lesson: usize,
    pub change: Change<'a>,
    /// A picture from beside lesson.md: delivered, but no change to the code.
    pub is_picture: bool,
}

/// The first and the last lesson that have one version of a file.
pub type Span = [usize; 2];

#[derive(Default)]
pub struct History<'a> {
    /// One for each file, from its creation to its deletion or the last lesson.
    pub chains: Vec<Vec<Step<'a>>>,
    /// The versions that each path has held, in order.
    pub spans: BTreeMap<&'a RelPath, Vec<Span>>,
    /// For each lesson, how many files it changes.
    pub counts: Vec<usize>,
    /// For each top folder, the lessons that change anything in it.
    folders: HashMap<&'a str, Vec<usize>>,
}

impl<'a> History<'a> {
    pub fn new(lessons: &'a [Delivered]) -> Self {
        let state = |index: Option<usize>| {
            index.map_or(Tree::empty(), |at| &lessons[at].assembled.lesson.files)
        };
        let changes: Vec<Vec<Change>> = (0..lessons.len())
            .into_par_iter()
            .map(|index| patch::changes(state(index.checked_sub(1)), state(Some(index))))
            .collect();
        let mut history = Self::default();
        let mut living: HashMap<&RelPath, usize> = HashMap::new();
        for (delivered, changes) in lessons.iter().zip(changes) {
            let lesson = delivered.lesson.number;
            history.counts.push(changes.len());
            for change in changes {
                let mut chain = history.chains.len();
                if let Some((path, _)) = change.old {
                    chain = living.remove(path).expect("an earlier lesson made it");
                    history.end(path, lesson);
                }
                if let Some((path, _)) = change.new {
                    living.insert(path, chain);
                    history.begin(path, [lesson, lessons.len()]);
                }
                history.add(chain, lesson, change, false);
            }
            for picture in &delivered.lesson.pictures {
                let (old, new) = (None, Some(picture));
                history.begin(picture.0, [lesson, lesson]);
                history.touch(picture.0, lesson + 1);
                history.add(history.chains.len(), lesson, Change { old, new }, true);
            }
        }
        (history.folders.values_mut()).for_each(|lessons| lessons.sort_unstable());
        history
    }

    fn begin(&mut self, path: &'a RelPath, span: Span) {
        self.spans.entry(path).or_default().push(span);
        self.touch(path, span[0]);
    }

    /// Notes that the version at `path` is gone from `lesson` on.
    fn end(&mut self, path: &'a RelPath, lesson: usize) {
        if let Some([_, last]) = self.spans.get_mut(path).and_then(|spans| spans.last_mut()) {
            *last = lesson - 1;
        }
        self.touch(path, lesson);
    }

    fn touch(&mut self, path: &'a RelPath, lesson: usize) {
        if let Some(top) = path.folders().next() {
            self.folders.entry(top).or_default().push(lesson);
        }
    }

    fn add(&mut self, chain: usize, lesson: usize, change: Change<'a>, is_picture: bool) {
        if chain == self.chains.len() {
            self.chains.push(Vec::new());
        }
        self.chains[chain].push(Step {
            lesson,
            change,
            is_picture,
        });
    }

    /// The version that `lesson` has at `path`.
    pub fn span(&self, path: &RelPath, lesson: usize) -> Option<Span> {
        let spans = self.spans.get(path)?;
        let span = spans.get(spans.partition_point(|[_, last]| *last < lesson))?;
        (span[0] <= lesson).then_some(*span)
    }

    /// The last lesson, up to `lesson`, that changed anything in a top folder.
    pub fn folder_changed(&self, folder: &str, lesson: usize) -> Option<usize> {
        let lessons = self.folders.get(folder)?;
        let earlier = &lessons[..lessons.partition_point(|changed| *changed <= lesson)];
        earlier.last().copied()
    }
}

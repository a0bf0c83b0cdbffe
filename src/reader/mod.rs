//! The offline reader: a delivered series as HTML that needs no server, no network and no script.
//!
//! A file gets a page for each version of it, not for each lesson, so the site follows distinct
//! content. Its bytes depend on the delivery and the templates alone; the cache only saves time.

mod addresses;
mod code;
mod colour;
mod diff;
mod fence;
mod history;
mod lesson;
mod listing;
mod markup;
mod prose;
mod series;
mod site;
mod store;
mod theme;
mod versions;

use rayon::prelude::*;

pub use theme::BUILT_IN;

use crate::assemble::Assembler;
use crate::course::layout;
use crate::diagnostic::Result;
use crate::handout::{Delivered, Delivery};
use crate::tree::{Hash, Tree};
use site::Site;
use store::Pages;

/// The series page. Everything else is below [`FOLDER`].
pub const INDEX: &str = "index.html";
pub const FOLDER: &str = "reader";

/// The reader's files, by path in the output folder.
pub fn render(assembler: &Assembler, delivery: &Delivery) -> Result<Tree> {
    let site = Site::new(assembler, delivery)?;
    let inputs = shared_inputs(&site);
    let (code, texts) = rayon::join(|| code_pages(&site, inputs), || text_pages(&site, inputs));
    let (code, texts) = (code?, texts?);
    let mut files = site.theme.assets.clone();
    files.extend(series::render(&site, &texts)?);
    files.extend(code.into_iter().chain(texts).flat_map(|pages| pages.files));
    Ok(files)
}

/// Covers all that any page depends on, but for a lesson's own Markdown pages. So rewording one
/// lesson leaves the stored pages of the others good.
fn shared_inputs(site: &Site) -> Hash {
    let mut files = site.course.files.clone();
    for lesson in &site.course.lessons {
        files.remove(&format!("{}/{}", lesson.dir, layout::TEXT));
    }
    // A title may come from the text, and a status from the checks.
    Hash::of_value(&(files.hash(), &site.lessons))
}

/// Where the cache keeps one part of a lesson's pages.
fn slot(site: &Site, part: &str, lesson: usize) -> Hash {
    Hash::of_value(&(site.course.root.to_string_lossy(), part, lesson))
}

/// For each lesson, its changes, its file browser and the files that it brings.
fn code_pages(site: &Site, inputs: Hash) -> Result<Vec<Pages>> {
    let lessons = &site.delivery.lessons;
    let slot = |delivered: &Delivered| slot(site, "code", delivered.lesson.number);
    let stored = |delivered| site.store.get(slot(delivered), inputs);
    if let Some(pages) = lessons.par_iter().map(stored).collect() {
        return Ok(pages);
    }
    let chains = site.history.chains.par_iter();
    let chains: Vec<_> = chains.map(|chain| versions::render(site, chain)).collect();
    let mut parts: Vec<(Pages, Vec<_>)> = lessons.iter().map(|_| Default::default()).collect();
    for chain in chains {
        for step in chain? {
            let (pages, changes) = &mut parts[step.lesson - 1];
            pages.files.extend(step.page);
            changes.extend(step.change);
        }
    }
    in_order(
        lessons
            .par_iter()
            .zip(parts)
            .map(|(delivered, (mut pages, changes))| {
                pages.files.extend(lesson::code(site, delivered, changes)?);
                Ok(site.store.put(slot(delivered), inputs, pages))
            }),
    )
}

fn text_pages(site: &Site, shared: Hash) -> Result<Vec<Pages>> {
    in_order(site.delivery.lessons.par_iter().map(|delivered| {
        let exercise = delivered
            .exercise
            .as_ref()
            .map(|folder| folder.files.hash());
        let inputs = Hash::of_value(&(shared, delivered.handout.files.hash(), exercise));
        let slot = slot(site, "text", delivered.lesson.number);
        match site.store.get(slot, inputs) {
            Some(pages) => Ok(pages),
            None => Ok(site
                .store
                .put(slot, inputs, lesson::texts(site, delivered)?)),
        }
    }))
}

/// The error is the first lesson's, not whichever thread came first.
fn in_order(results: impl ParallelIterator<Item = Result<Pages>>) -> Result<Vec<Pages>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

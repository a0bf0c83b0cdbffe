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
mod theme;
mod versions;

use rayon::prelude::*;

pub use theme::BUILT_IN;

use crate::assemble::Assembler;
use crate::diagnostic::Result;
use crate::handout::Delivery;
use crate::tree::Tree;
use site::Site;

/// The series page. Everything else is below [`FOLDER`].
pub const INDEX: &str = "index.html";
pub const FOLDER: &str = "reader";

/// The reader's files, by path in the output folder.
pub fn render(assembler: &Assembler, delivery: &Delivery) -> Result<Tree> {
    let site = Site::new(assembler, delivery)?;
    let mut files = site.theme.assets.clone();

    let chains = site.history.chains.par_iter();
    let chains: Vec<Result<_>> = chains.map(|chain| versions::render(&site, chain)).collect();
    let mut changes: Vec<Vec<_>> = delivery.lessons.iter().map(|_| Vec::new()).collect();
    for chain in chains {
        let chain = chain?;
        files.extend(chain.pages);
        for change in chain.changes {
            changes[change.lesson - 1].push(change);
        }
    }

    let lessons: Vec<Result<_>> = (delivery.lessons.par_iter().zip(changes))
        .map(|(delivered, changes)| lesson::render(&site, delivered, changes))
        .collect();
    let mut passages = Vec::new();
    for lesson in lessons {
        let lesson = lesson?;
        files.extend(lesson.pages);
        passages.push(lesson.passages);
    }
    files.extend(series::render(&site, &passages)?);
    Ok(files)
}

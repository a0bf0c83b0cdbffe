//! A lesson's pages, one for each tab: its text, changes, files, delivery note and exercise.

use serde_json::json;

use super::addresses::{CHANGES, DELIVERY, EXERCISE, FILES, TEXT};
use super::prose::{self, Passage};
use super::site::Site;
use super::{listing, versions::ChangeView};
use crate::diagnostic::Result;
use crate::handout::{self, Delivered, Handout};
use crate::tree::{File, RelPath};

pub struct Rendered {
    pub pages: Vec<(RelPath, File)>,
    /// Its text, for search.
    pub passages: Vec<Passage>,
}

pub fn render(
    site: &Site,
    delivered: &Delivered,
    mut changes: Vec<ChangeView>,
) -> Result<Rendered> {
    let number = delivered.lesson.number;
    let context = |page: &str| site.context(number).with("tab", page);
    let mut pages = Vec::new();
    let mut add = |page: &str, template: &str, context, body: &str| -> Result<()> {
        let html = site.theme.render(template, context, body)?;
        pages.push((site.addresses().path(number, page), File::new(html)));
        Ok(())
    };

    changes.sort_by_key(|change| (!change.is_code, change.path));
    let body: String = changes.iter().map(|change| change.html.as_str()).collect();
    add(
        CHANGES,
        "changes.html",
        context(CHANGES).with("changes", &changes),
        &body,
    )?;
    let folders = listing::folders(site, delivered);
    add(
        FILES,
        "files.html",
        context(FILES).with("folders", &folders),
        "",
    )?;

    let mut add_prose = |page: &str, handout: &Handout, name: &str| {
        let prose = prose::render(site, number, handout, name);
        let headings = prose.passages.iter().filter(|passage| passage.level == 2);
        let headings = headings.map(|passage| json!({"id": passage.id, "text": passage.heading}));
        let context = context(page)
            .with("title_id", &prose.passages[0].id)
            .with("headings", &headings.collect::<Vec<_>>());
        add(page, "lesson.html", context, &prose.html).map(|()| prose.passages)
    };
    let passages = add_prose(TEXT, &delivered.handout, delivered.handout.page)?;
    add_prose(DELIVERY, &delivered.handout, handout::DELIVERY)?;
    if let Some(exercise) = &delivered.exercise {
        add_prose(EXERCISE, exercise, exercise.page)?;
    }
    Ok(Rendered { pages, passages })
}

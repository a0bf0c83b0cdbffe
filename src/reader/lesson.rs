//! A lesson's tabs: its changes and files, and its text, delivery note and exercise.

use serde_json::json;

use super::addresses::{CHANGES, DELIVERY, EXERCISE, FILES, TEXT};
use super::site::Site;
use super::store::Pages;
use super::versions::ChangeView;
use super::{listing, prose};
use crate::diagnostic::Result;
use crate::handout::{self, Delivered, Handout};
use crate::template::Context;
use crate::tree::{File, RelPath, Tree};

/// The tabs that depend on the code alone.
pub fn code(
    site: &Site,
    delivered: &Delivered,
    mut changes: Vec<ChangeView>,
) -> Result<[(RelPath, File); 2]> {
    let number = delivered.lesson.number;
    // Each of these has the template of its own name.
    let page = |name: &str, context: Context, body: &str| {
        let html = site.theme.render(name, context.with("tab", name), body)?;
        Result::Ok((site.addresses().path(number, name), File::new(html)))
    };
    changes.sort_by_key(|change| (!change.is_code, change.path));
    let body: String = changes.iter().map(|change| change.html.as_str()).collect();
    let folders = listing::folders(site, delivered);
    Ok([
        page(
            CHANGES,
            site.context(number).with("changes", &changes),
            &body,
        )?,
        page(FILES, site.context(number).with("folders", &folders), "")?,
    ])
}

/// The tabs that show a Markdown page.
pub fn texts(site: &Site, delivered: &Delivered) -> Result<Pages> {
    let number = delivered.lesson.number;
    let mut files = Tree::default();
    let mut add = |tab: &str, handout: &Handout, name: &str| {
        let prose = prose::render(site, number, handout, name);
        let headings = prose.passages.iter().filter(|passage| passage.level == 2);
        let headings = headings.map(|passage| json!({"id": passage.id, "text": passage.heading}));
        let context = (site.context(number).with("tab", tab))
            .with("title_id", &prose.passages[0].id)
            .with("headings", &headings.collect::<Vec<_>>());
        let html = site.theme.render("lesson.html", context, &prose.html)?;
        files.insert(site.addresses().path(number, tab), File::new(html));
        Result::Ok(prose.passages)
    };
    let passages = add(TEXT, &delivered.handout, delivered.handout.page)?;
    add(DELIVERY, &delivered.handout, handout::DELIVERY)?;
    if let Some(exercise) = &delivered.exercise {
        add(EXERCISE, exercise, exercise.page)?;
    }
    Ok(Pages {
        files,
        passages: serde_json::to_string(&passages).expect("plain data"),
    })
}

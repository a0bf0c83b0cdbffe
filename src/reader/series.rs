//! The series page, and what the scripts know of the whole series.

use serde_json::{Value, json};

use super::site::{Phrase, Site};
use super::store::Pages;
use super::{FOLDER, INDEX, addresses};
use crate::check::Status;
use crate::diagnostic::Result;
use crate::tree::{File, RelPath};

pub fn render(site: &Site, texts: &[Pages]) -> Result<[(RelPath, File); 3]> {
    let lessons = site.lessons.iter().map(|lesson| {
        json!({"folder": lesson.folder, "label": lesson.label, "title": lesson.title.text})
    });
    let files = site.history.spans.iter();
    let files =
        files.map(|(path, spans)| json!({"path": path, "id": addresses::id(path), "spans": spans}));
    let series = json!({
        "words": site.theme.words,
        "lessons": lessons.collect::<Value>(),
        "files": files.collect::<Value>(),
    });
    let passages: Vec<&str> = texts.iter().map(|pages| &*pages.passages).collect();
    Ok([
        (RelPath::known(INDEX), File::new(page(site)?)),
        script("series.js", "SERIES", &series.to_string()),
        script(
            "passages.js",
            "PASSAGES",
            &format!("[{}]", passages.join(",")),
        ),
    ])
}

/// Data as a script, since a page opened from a file may fetch nothing else.
fn script(name: &str, constant: &str, json: &str) -> (RelPath, File) {
    (
        RelPath::known(&format!("{FOLDER}/{name}")),
        File::new(format!("const {constant} = {json};\n")),
    )
}

fn page(site: &Site) -> Result<String> {
    let lessons = &site.course.lessons;
    let (mut capabilities, mut never) = (Vec::new(), Vec::new());
    let mut arrivals = vec![Vec::new(); lessons.len()];
    for capability in &site.course.manifest.capabilities {
        let id = capability.id.get_ref();
        let has = |lesson: &crate::course::Lesson| lesson.capabilities.contains(id);
        let runs = lessons
            .chunk_by(|a, b| has(a) == has(b))
            .filter(|run| has(&run[0]));
        let runs: Vec<Value> = runs
            .map(|run| {
                arrivals[run[0].number - 1].push(id);
                json!({"lesson": site.lessons[run[0].number - 1], "length": run.len()})
            })
            .collect();
        if runs.is_empty() {
            never.extend(capability.absent.as_deref().map(Phrase::new));
        } else {
            let text = Phrase::new(capability.present.as_deref().unwrap_or_default());
            capabilities.push(json!({"id": id, "text": text, "runs": runs}));
        }
    }
    let verdicts = site.delivery.lessons.iter().map(|lesson| lesson.verdict);
    let passed = verdicts.filter(|verdict| verdict.status() == Status::Passed);
    let context = (site.context(0))
        .with("tab", "series")
        .with("summary", &Phrase::new(&site.course.manifest.summary))
        .with("lessons", &site.lessons)
        .with("passed", &passed.count())
        .with("arrivals", &arrivals)
        .with("capabilities", &capabilities)
        .with("never", &never);
    site.theme.render("series.html", context, "")
}

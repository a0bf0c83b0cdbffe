//! One file through the series: a page for each version, and each change for its lesson's page.

use std::fmt::Write;

use serde::Serialize;
use serde_json::json;

use super::addresses::{self, CHANGES, ROOT};
use super::code::{Line, Painted};
use super::diff;
use super::history::Step;
use super::site::Site;
use crate::diagnostic::Result;
use crate::handout::is_lock_file;
use crate::markdown;
use crate::patch::lines::{self, Kind, Row};
use crate::tree::{File, RelPath};

/// Past either of these, a page only says where the file is.
const SHOWN_BYTES: usize = 1 << 20;
const SHOWN_LINES: usize = 20_000;
/// A change with more lines starts folded.
const OPEN_LINES: usize = 1000;

/// What one step adds to its lesson.
pub struct Rendered<'a> {
    pub lesson: usize,
    pub page: Option<(RelPath, File)>,
    pub change: Option<ChangeView<'a>>,
}

/// What `change.html` gets.
#[derive(Serialize)]
pub struct ChangeView<'a> {
    #[serde(skip)]
    pub html: String,
    pub path: &'a str,
    id: String,
    /// `created`, `deleted`, `renamed` or `changed`.
    kind: &'static str,
    renamed_from: Option<&'a str>,
    executable: Option<bool>,
    added: usize,
    removed: usize,
    /// Whether a learner would type it, unlike a lock file or the course's data.
    pub is_code: bool,
    folded: bool,
    /// The word that says why there are no lines.
    omitted: Option<&'static str>,
}

/// A version of the file.
#[derive(Default)]
struct Version<'a> {
    painted: Painted<'a>,
    omitted: Option<&'static str>,
    /// For each line, the step that last changed it.
    origins: Vec<usize>,
}

pub fn render<'a>(site: &Site, chain: &[Step<'a>]) -> Result<Vec<Rendered<'a>>> {
    let (mut rendered, mut painter) = (Vec::new(), site.painter());
    let ids: Vec<String> = (chain.iter().map(|step| addresses::id(step.change.path()))).collect();
    let mut gutters = Vec::new();
    let mut old = Version::default();
    for (index, step) in chain.iter().enumerate() {
        let (path, (_, content)) = (step.change.path(), step.change.contents());
        let omitted = step.change.new.and_then(|(_, file)| omission(file));
        let language = if is_lock_file(path) { "" } else { path.name() };
        let text = String::from_utf8_lossy(if omitted.is_some() { &[] } else { content });
        let painted = Painted::new(&mut painter, language, text);
        let rows = lines::rows(old.painted.text.as_bytes(), painted.text.as_bytes());
        let (origins, lines) = (trace(&rows, &old.origins, index), painted.lines());
        let mut change = None;
        if !step.is_picture {
            let mut view = describe(site, step, &ids[index], &rows, omitted.or(old.omitted));
            let body = match view.omitted {
                Some(_) => String::new(),
                None => hunks(&rows, &old.painted.lines(), &lines),
            };
            let context = (site.context(step.lesson))
                .with("change", &view)
                .with("has_lines", &!body.is_empty());
            view.html = site.theme.render("change.html", context, &body)?;
            change = Some(view);
        }
        gutters.push(gutter(site, step.lesson, &ids[index]));
        let body = listing(&lines, &origins, &gutters);
        let page = (step.change.new).map(|_| page(site, chain, &ids, index, omitted, &body));
        rendered.push(Rendered {
            lesson: step.lesson,
            page: page.transpose()?,
            change,
        });
        old = Version {
            painted,
            omitted,
            origins,
        };
    }
    Ok(rendered)
}

fn omission(file: &File) -> Option<&'static str> {
    let lines = memchr::memchr_iter(b'\n', file.bytes());
    if file.blob.is_binary() {
        Some("binary")
    } else {
        (file.bytes().len() > SHOWN_BYTES || lines.count() > SHOWN_LINES).then_some("too_large")
    }
}

/// The origins of the new lines, from those of the old.
fn trace(rows: &[Row], old: &[usize], step: usize) -> Vec<usize> {
    let mut old = old.iter().copied();
    let origin = |row: &Row| match row.kind {
        Kind::Added => Some(step),
        Kind::Same => old.next(),
        Kind::Removed => old.next().and(None),
    };
    rows.iter().filter_map(origin).collect()
}

fn describe<'a>(
    site: &Site,
    step: &Step<'a>,
    id: &str,
    rows: &[Row],
    omitted: Option<&'static str>,
) -> ChangeView<'a> {
    let Step { lesson, change, .. } = *step;
    let path = change.path();
    let count = |kind| {
        rows.iter()
            .filter(|row| row.kind == kind && omitted.is_none())
            .count()
    };
    let (added, removed) = (count(Kind::Added), count(Kind::Removed));
    let holder = if change.new.is_some() {
        lesson
    } else {
        lesson - 1
    };
    let is_code = site.course.lessons[holder - 1].source.contains(path) && !is_lock_file(path);
    let (before, after) = change.contents();
    ChangeView {
        html: String::new(),
        path,
        id: id.to_owned(),
        kind: match (change.old, change.new, change.renamed_from()) {
            (None, ..) => "created",
            (_, None, _) => "deleted",
            (.., Some(_)) => "renamed",
            _ => "changed",
        },
        renamed_from: change.renamed_from().map(RelPath::as_str),
        executable: change.new_mode(),
        added,
        removed,
        is_code,
        folded: !is_code || change.new.is_none() || added + removed > OPEN_LINES,
        omitted: omitted.filter(|_| before != after),
    }
}

fn hunks(rows: &[Row], old: &[Line], new: &[Line]) -> String {
    let mut out = String::new();
    for hunk in lines::hunks(rows) {
        if hunk.old.start > 0 {
            out += "<p class=\"gap\" translate=\"no\">";
            // The nearest heading above says where a hunk is only if the hunk starts inside it.
            let first = hunk
                .rows
                .iter()
                .find(|row| !row.text.trim_ascii().is_empty());
            let is_inside = first.is_some_and(|row| row.text[0].is_ascii_whitespace());
            let heading = hunk.heading.filter(|_| is_inside).unwrap_or_default();
            let heading = String::from_utf8_lossy(heading);
            super::code::escape(&mut out, heading.trim_end_matches([' ', '{', '(']));
            out += "</p>";
        }
        let kinds: Vec<Kind> = hunk.rows.iter().map(|row| row.kind).collect();
        let _ = write!(
            out,
            "<div class=\"hunk\"><pre class=\"diff numbered\" translate=\"no\" style=\"counter-reset:old {} new {}\"><code>{}</code></pre></div>",
            hunk.old.start,
            hunk.new.start,
            diff::render(&kinds, &old[hunk.old.clone()], &new[hunk.new.clone()]),
        );
    }
    out
}

/// Opens a run of lines that `lesson` last changed. Its link lies beside every one of them.
fn gutter(site: &Site, lesson: usize, id: &str) -> String {
    let view = &site.lessons[lesson - 1];
    let mut name = String::new();
    let _ = pulldown_cmark_escape::escape_html(
        &mut name,
        &format!("{}: {}", view.label, view.title.text),
    );
    let changes = site.addresses().page(lesson, CHANGES);
    format!("<div style=\"--by:'{lesson}'\"><a href=\"{changes}#{id}\" title=\"{name}\"></a><pre>")
}

fn listing(lines: &[Line], origins: &[usize], gutters: &[String]) -> String {
    let mut out = String::with_capacity(lines.len() * 128);
    let mut numbered = lines.iter().zip(1..);
    for run in origins.chunk_by(usize::eq) {
        let gutter = &gutters[run[0]];
        match run[0] + 1 == gutters.len() {
            true => out += &gutter.replacen("<div", "<div class=\"latest\"", 1),
            false => out += gutter,
        }
        for (line, number) in numbered.by_ref().take(run.len()) {
            let _ = write!(out, "<span id=L{number}>");
            line.write(&mut out);
            out += "</span>";
        }
        out += "</pre></div>";
    }
    out
}

fn page(
    site: &Site,
    chain: &[Step],
    ids: &[String],
    index: usize,
    omitted: Option<&str>,
    body: &str,
) -> Result<(RelPath, File)> {
    let Step { lesson, change, .. } = chain[index];
    let (path, addresses) = (change.path(), site.addresses());
    let neighbour = |index: usize| {
        let step = chain.get(index).filter(|step| step.change.new.is_some())?;
        Some(json!({
            "label": site.lessons[step.lesson - 1].label,
            "title": site.lessons[step.lesson - 1].title,
            "address": addresses.version(&ids[index], step.lesson, step.lesson),
        }))
    };
    let place = site.course.lessons[lesson - 1].folder.join(path);
    let medium = addresses::medium(path);
    let file = json!({
        "path": path,
        "name": path.name(),
        "folder": path.strip_suffix(path.name()),
        "place": place,
        "last": site.history.span(path, lesson).map(|[_, last]| last),
        "omitted": omitted.or(body.is_empty().then_some("empty")),
        "medium": medium,
        "address": medium.map(|_| format!("{ROOT}{}", markdown::url(&place))),
        "earlier": index.checked_sub(1).and_then(neighbour),
        "later": neighbour(index + 1),
    });
    let context = site.context(lesson).with("file", &file).with("tab", "file");
    let html = site.theme.render("file.html", context, body)?;
    let name = format!("{}.html", ids[index]);
    Ok((addresses.path(lesson, &name), File::new(html)))
}

//! Answers a request from the last build. Nothing here reads the disk.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use pulldown_cmark_escape::escape_html_body_text;
use tiny_http::{Header, Method, Request, Response};

use crate::reader;
use crate::tree::{RelPath, Tree};

const VERSION: &str = "/.lessonsmith/version";
const SCRIPT: &str = "/.lessonsmith/reload.js";
const TEXT: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

/// The last good build, and what has gone wrong since.
#[derive(Default)]
pub struct Snapshot {
    pub files: Arc<Tree>,
    pub error: Option<String>,
    pub version: String,
}

pub fn to(request: Request, snapshot: &Snapshot) {
    let path = request.url().split('?').next().unwrap_or_default();
    let path = percent_decode_str(path).decode_utf8_lossy();
    let (status, kind, body) = match &*path {
        _ if !is_local(&request) => (403, TEXT, "Use http://localhost.\n".into()),
        _ if !matches!(request.method(), Method::Get | Method::Head) => {
            (405, TEXT, "Only GET and HEAD are served.\n".into())
        }
        VERSION => (200, TEXT, snapshot.version.clone().into()),
        SCRIPT => (200, JAVASCRIPT, include_str!("reload.js").into()),
        path => file(path.trim_start_matches('/'), snapshot),
    };
    let headers = [
        ("Content-Type", kind),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        // Other sites may not load the course's scripts, which hold its text.
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("Allow", "GET, HEAD"),
    ];
    // An SVG that is opened by its address must not run either.
    let sandbox = (kind == "image/svg+xml").then_some(("Content-Security-Policy", "sandbox"));
    let mut response = Response::from_data(body).with_status_code(status);
    for (name, value) in headers.into_iter().chain(sandbox) {
        response.add_header(Header::from_bytes(name, value).expect("a valid header"));
    }
    // The browser may have left.
    let _ = request.respond(response);
}

/// A site whose name has been pointed at this machine still sends its own name. Any port will do,
/// since one may be forwarded.
fn is_local(request: &Request) -> bool {
    let mut headers = request.headers().iter();
    headers
        .find(|header| header.field.equiv("Host"))
        .is_some_and(|header| {
            let host = header.value.as_str().to_ascii_lowercase();
            let with_port = host
                .rsplit_once(':')
                .filter(|(_, port)| port.parse::<u16>().is_ok());
            let name = with_port.map_or(&*host, |(name, _)| name);
            ["localhost", "127.0.0.1", "[::1]"].contains(&name)
        })
}

fn file(path: &str, snapshot: &Snapshot) -> (u16, &'static str, Vec<u8>) {
    let index = if path.is_empty() || path.ends_with('/') {
        reader::INDEX
    } else {
        ""
    };
    let Some((path, file)) = snapshot.files.entry(&format!("{path}{index}")) else {
        let page = "<!doctype html><meta charset=utf-8><title>lessonsmith</title><link rel=icon href=data:,>\
            <p style=\"font:1rem system-ui;margin:2rem\">There is no such page now. <a href=/>Go to the start.</a>";
        let status = if snapshot.files.is_empty() { 500 } else { 404 };
        return (status, HTML, live(page.as_bytes(), snapshot));
    };
    match content_type(path) {
        HTML => (200, HTML, live(file.bytes(), snapshot)),
        kind => (200, kind, file.bytes().to_owned()),
    }
}

/// Adds the build's error, if any, over the page, and the script that reloads it.
fn live(page: &[u8], snapshot: &Snapshot) -> Vec<u8> {
    let mut added = String::new();
    if let Some(error) = &snapshot.error {
        added += include_str!("error.html").trim_end();
        let _ = escape_html_body_text(&mut added, error);
        added += "</pre>";
    }
    added += &format!(
        "<script src=\"{SCRIPT}\" data-version=\"{}\"></script>",
        snapshot.version
    );
    let end = memchr::memmem::rfind(page, b"</body>").unwrap_or(page.len());
    [&page[..end], added.as_bytes(), &page[end..]].concat()
}

/// A lesson's own pages and scripts are plain text.
fn content_type(path: &RelPath) -> &'static str {
    let is_readers = path.is_within(reader::FOLDER) || path.as_str() == reader::INDEX;
    match path.extension().as_str() {
        "html" if is_readers => HTML,
        "js" if is_readers => JAVASCRIPT,
        "css" if is_readers => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "ico" => "image/x-icon",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        "pdf" => "application/pdf",
        "woff2" => "font/woff2",
        _ => TEXT,
    }
}

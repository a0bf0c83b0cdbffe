//! `serve`, over real HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::html::Element;
use crate::support::{Project, assert_has, snapshot};

struct Served {
    child: Child,
    address: String,
}

impl Served {
    fn start(project: &Project) -> Self {
        let mut command = project.command(&["serve", "--port", "0"]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.split('/').nth(2).unwrap_or_default().to_owned();
        Self { child, address }
    }

    /// The whole response.
    fn ask(&self, request: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, path: &str) -> String {
        self.ask(&format!("GET {path}"), &self.address)
    }

    #[track_caller]
    fn wait_for(&self, path: &str, part: &str) -> String {
        let start = Instant::now();
        loop {
            let response = self.get(path);
            if response.contains(part) {
                return response;
            }
            assert!(
                start.elapsed().as_secs() < 60,
                "no {part:?} in:\n{response}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn every_kind_of_edit_shows_and_an_error_does_not_end_it() {
    const TEXT: &str = "/reader/lesson-01/";
    let mut project = Project::new("[[include]]\nfrom = \"data\"\nto = \"data\"\n");
    project.write("data/a.txt", "first");
    project
        .lesson("one", &[("a", "1\n")])
        .with("lesson.md", "{{ broken");
    let served = Served::start(&project);
    assert_has(
        &served.get("/"),
        &[" 500 ", "lessons/01-one/lesson.md:1", "reload.js"],
    );

    project.with("lesson.md", "Mended words.");
    let good = served.wait_for(TEXT, "Mended words.");
    let version = served.get("/.lessonsmith/version");
    assert_has(&good, &[version.lines().last().unwrap()]);

    project.with("lesson.md", "{{ code(path=\"<b>\") }}");
    let bad = served.wait_for(TEXT, "role=\"alert\"");
    let bad = Element::parse(bad.split_once("\r\n\r\n").unwrap().1);
    assert_has(&bad.text, &["Mended words.", "this lesson has no file <b>"]);
    assert_ne!(
        served.get("/.lessonsmith/version").lines().last(),
        version.lines().last()
    );

    project.with("lesson.md", "Again.");
    assert!(!served.wait_for(TEXT, "Again.").contains("role=\"alert\""));
    project.lesson("two", &[("a", "patched\n")]);
    served.wait_for("/reader/lesson-02/changes.html", "patched");
    project.write("templates/reader/custom.css", "/* mine */");
    served.wait_for("/reader/custom.css", "/* mine */");
    project.write("data/a.txt", "second");
    served.wait_for("/lesson-01/data/a.txt", "second");
}

#[test]
fn it_runs_no_check_writes_nothing_and_shows_a_pass_once_there_is_one() {
    let mut project = Project::new("");
    let trace = project.beside("ran");
    let check = format!(
        "[[check]]\nname = 'trace'\nrun = \"git init -q '{}'\"\n",
        trace.display()
    );
    project
        .lesson("one", &[("a", "1\n")])
        .with("lesson.toml", check.replace('\\', "/"));
    let before = snapshot(&project.path(""));
    let served = Served::start(&project);
    assert_has(&served.get("/"), &["Not run", "0 of 1"]);
    assert!(!trace.exists());
    assert!(snapshot(&project.path("")) == before);
    project.run(&["verify"]).ok();
    served.wait_for("/", "1 of 1");
    assert!(trace.exists());
}

#[test]
fn it_serves_only_the_build_and_only_to_this_machine() {
    let mut project = Project::new("");
    project.lesson("one", &[("ż a.html", "<script>"), ("a.svg", "<svg/>")]);
    let served = Served::start(&project);
    let port = served.address.strip_prefix("127.0.0.1:").unwrap();
    for (request, host, part) in [
        ("GET /", "LOCALHOST:9", " 200 "),
        ("HEAD /?q=1", "localhost", " 200 "),
        ("GET /", "example.com", " 403 "),
        ("GET /", "localhost.example.com:80", " 403 "),
        ("POST /", "localhost", " 405 "),
        ("GET /course.toml", "localhost", " 404 "),
        ("GET /reader/%2e%2e/../course.toml", "localhost", " 404 "),
        (
            "GET /lesson-01/%C5%BC%20a.html",
            "localhost",
            "Content-Type: text/plain",
        ),
        (
            "GET /lesson-01/a.svg",
            "localhost",
            "Content-Security-Policy: sandbox",
        ),
    ] {
        assert_has(&served.ask(request, host), &[part]);
    }
    project
        .run(&["serve", "--port", port])
        .refused(&["cannot listen on port", "--port"]);
}

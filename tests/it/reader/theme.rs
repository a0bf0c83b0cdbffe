//! A course's own templates, words and styles.

use super::BUILD;
use super::html::{Element, page};
use crate::support::{Project, assert_has, snapshot};

#[test]
fn a_course_can_be_wholly_in_another_language() {
    let mut project = Project::empty();
    project.write(
        "course.toml",
        "format = 1\nname = 'demo'\ntitle = 'Курс'\nlanguage = 'ru'\n\
         [[capability]]\nid = 'да'\n[[capability]]\nid = 'нет'\nabsent = 'Нет'\n",
    );
    project
        .lesson("раз", &[("а", "1\n"), ("б", "\0")])
        .with("lesson.toml", "adds = ['да']");
    project.lesson("два", &[("а", "2\n"), ("в", "")]);
    project.run(&["templates", "reader/words.toml"]).ok();
    let english: toml::Table = project.read("templates/reader/words.toml").parse().unwrap();
    let russian = english.keys().map(|name| match &**name {
        "lesson" => "lesson = '{number}-й урок'\r\n".to_owned(),
        name => format!("{name} = 'слово'\r\n"),
    });
    project.write(
        "templates/reader/words.toml",
        format!("\u{feff}{}", russian.collect::<String>()),
    );
    project
        .write("templates/README.md", "Текст")
        .write("templates/DELIVERY.md", "Записка");
    project.run(BUILD).ok();

    let mut pages = snapshot(&project.path("dist"));
    pages.retain(|path, _| path.ends_with(".html"));
    assert_eq!(pages.len(), 13);
    for (path, (bytes, _)) in pages {
        let page = Element::parse(str::from_utf8(&bytes).unwrap());
        assert_eq!(page.all("html")[0].get("lang"), "ru");
        let hints = page
            .all("*")
            .into_iter()
            .flat_map(|found| [found.get("title"), found.get("aria-label")]);
        let mut shown = hints.collect::<String>() + &page.text;
        for name in ["lesson-0", "README.md", "DELIVERY.md", "SHA256SUMS"] {
            shown = shown.replace(name, "");
        }
        assert!(
            !shown.contains(|c: char| c.is_ascii_alphabetic()),
            "{path}: {shown}"
        );
    }
    assert_has(&page(&project, "lesson-02/index.html").text, &["2-й урок"]);
    assert_has(
        &project.read("dist/reader/series.js"),
        &["\"copy\":\"слово\""],
    );
}

#[test]
fn templates_are_replaced_file_by_file() {
    let mut project = Project::new("[vars]\nmotto = '<go>'\n");
    project.lesson("one", &[("a", "1\n")]);
    assert_has(
        &project.run(&["templates"]).ok().stdout,
        &["templates/reader/page.html"],
    );
    project.run(BUILD).ok();
    let built_in = snapshot(&project.path("dist/reader"));
    project.run(&["templates", "--all"]).ok();
    project.run(BUILD).ok();
    assert!(snapshot(&project.path("dist/reader")) == built_in);

    project
        .write(
            "templates/reader/series.html",
            "{{ vars.motto }} {{ words.next }} {{ words.start }}",
        )
        .write("templates/reader/words.toml", "start = 'Go'")
        .write("templates/reader/custom.css", "a{{}}\n")
        .write("templates/reader/assets/font.woff2", "\0\r\n");
    project.run(BUILD).ok();
    assert_eq!(project.read("dist/index.html"), "&lt;go&gt; Next Go\n");
    assert_eq!(project.read("dist/reader/custom.css"), "a{{}}\n");
    assert_eq!(project.read("dist/reader/assets/font.woff2"), "\0\r\n");
}

#[test]
fn a_slip_in_a_template_is_an_error_that_says_where() {
    for (name, content, parts) in [
        (
            "Page.html",
            "",
            [
                "reader/Page.html would never be read",
                "did you mean `page.html`",
            ],
        ),
        (
            "style.css",
            "",
            ["reader/style.css would never be read", "custom.css"],
        ),
        (
            "words.toml",
            "\nserch = 'x'",
            ["reader/words.toml:2:1", "did you mean `search`"],
        ),
        (
            "file.html",
            "\n{{ file.pth }}",
            ["reader/file.html:2:", "pth"],
        ),
        ("assets/aux.png", "", ["reader/assets/aux.png", "rename it"]),
    ] {
        let mut project = Project::new("");
        project.lesson("one", &[("a", "1\n")]);
        project.write(&format!("templates/reader/{name}"), content);
        project.refuses(&parts);
    }
}

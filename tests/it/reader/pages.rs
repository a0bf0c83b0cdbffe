//! The series page and a lesson's text.

use super::BUILD;
use super::html::{Element, assert_sound, page};
use crate::properties::cases;
use crate::support::{Project, assert_has};

#[test]
fn the_series_page_has_real_statuses_and_says_what_arrives_when() {
    let mut project = Project::new(
        r#"summary = "All about `git`."
        [[check]]
        name = "version"
        run = "git --version"
        [[capability]]
        id = "talks"
        present = "It talks."
        [[capability]]
        id = "flies"
        absent = "It never flies."
        "#,
    );
    project.lesson("one", &[("a.txt", "1\n")]);
    let talks = "summary = \"It speaks.\"\nadds = [\"talks\"]\n";
    project.patch("two", "").with("lesson.toml", talks);
    let skipped = "[[check]]\nname = \"version\"\nskip = \"No.\"\n";
    project.patch("three", "").with("lesson.toml", skipped);
    project
        .patch("four", "")
        .with("lesson.toml", "removes = [\"talks\"]\n");
    project.run(&["build"]).ok();

    let series = Element::parse(&project.read("dist/index.html"));
    assert_eq!(series.texts(".lead code"), ["git"]);
    assert_eq!(
        series.texts(".lessons .status"),
        ["Passed", "Passed", "Not run", "Passed"]
    );
    assert_has(&series.text, &["3 of 4", "It speaks."]);
    assert_eq!(series.texts(".arrivals dt"), ["talks It talks."]);
    assert_eq!(
        series.all(".arrivals a")[0].get("style"),
        "--from:2;--length:2"
    );
    assert_eq!(series.texts(".never li"), ["It never flies."]);
    let note = page(&project, "lesson-03/delivery.html");
    assert_eq!(note.texts("article .status"), ["Not run", "Not run"]);
    assert_sound(&project);

    let (_, zip) = lessonsmith::series::open_archive(&project.path("dist/demo.zip")).unwrap();
    assert!(zip.contains("index.html") && zip.contains("reader/lesson-04/index.html"));
    project.run(&["build", "--no-reader"]).ok();
    assert!(!project.path("dist/index.html").exists() && !project.path("dist/reader").exists());
}

#[test]
fn links_in_the_text_lead_into_the_reader() {
    let mut project = Project::new("");
    project
        .lesson(
            "one",
            &[("docs/a b.html", "<p>\n"), ("Readme.md", "# Own\n")],
        )
        .with(
            "lesson.md",
            "## Żółw & co\n\n## Twice\n\n## Twice\n\n## Named {#here}\n",
        );
    project.lesson("two", &[("logo.svg", "<svg/>\n")]).with("plan.png", "\0").with(
        "lesson.md",
        "{{ lesson(slug=\"one\") }} [turtle](../lesson-01/LESSON.md#żółw--co) \
         [second](../lesson-01/LESSON.md#twice-1) [named](../lesson-01/LESSON.md#here) \
         [top](LESSON.md#lesson-2-two) [page](docs/a%20b.html) [own](Readme.md#own) [logo](logo.svg) \
         [folder](docs/) [sums](SHA256SUMS) [checks](DELIVERY.md#checks) [series](../README.md) \
         ![plan](plan.png) ![far](https://example.com/a.png) [out](//example.com)[^1]\n\n[^1]: A note.\n",
    );
    project.run(BUILD).ok();
    assert_sound(&project);

    let text = page(&project, "lesson-02/index.html");
    for (words, address) in [
        ("lesson 1", "../lesson-01/index.html"),
        ("second", "../lesson-01/index.html#twice-1"),
        ("folder", "../lesson-02/files.html"),
        ("checks", "../lesson-02/delivery.html#checks"),
        ("series", "../../index.html"),
        ("far", "https://example.com/a.png"),
    ] {
        assert_eq!(text.link(words), address);
    }
    assert_eq!(
        text.all("article img")[0].get("src"),
        "../../lesson-02/plan.png"
    );
    assert_eq!(
        page(&project, text.link("page")).texts(".listing span"),
        ["<p>"]
    );
    assert_eq!(
        page(&project, text.link("logo")).texts(".listing span"),
        ["<svg/>"]
    );
    assert_eq!(text.texts("h1"), ["Two"]);
    assert!(!text.all("article")[0].text.contains("Previous"));
}

#[test]
fn fences_are_coloured_and_keep_their_marks_out_of_the_text() {
    let mut project = Project::new("");
    let code = |answer| format!("fn a() {{\n    let answer = {answer};\n}}\n");
    project.lesson("one", &[("a.rs", &code("41"))]);
    project.lesson("two", &[("a.rs", &code("Some(42)"))]).with(
        "lesson.md",
        "{{ diff(path=\"a.rs\") }}\n\n```console\n$ run \\\n  --all\n<ok>\n```\n\n\
         ```diff\n@@ -1 +1 @@\n-a\n+b\n```\n\n> [!WARNING]\n> Hot.\n",
    );
    project.run(BUILD).ok();

    let text = page(&project, "lesson-02/index.html");
    assert_eq!(text.texts("figcaption a"), ["a.rs"]);
    assert_eq!(text.texts(".diff del"), ["    let answer = 41;"]);
    assert_eq!(text.texts(".diff ins"), ["    let answer = Some(42);"]);
    assert_eq!(text.texts(".diff mark"), ["41", "Some(42)"]);
    assert_eq!(text.texts(".diff b"), ["fn", "let", "let"]);
    assert_eq!(text.texts(".console kbd"), ["run \\\n  --all"]);
    assert_eq!(text.texts(".source"), ["@@ -1 +1 @@\n-a\n+b"]);
    assert_eq!(text.texts(".alert"), ["Warning"]);
}

#[test]
fn whatever_an_author_writes_stays_text() {
    const SCRIPT: &str = "<script>alert(1)</script>";
    let mut project = Project::empty();
    project.write(
        "course.toml",
        format!(
            "format = 1\nname = 'demo'\ntitle = '{SCRIPT}'\nsummary = '{SCRIPT}'\nlanguage = '\" onload=\"x'\n\
             [[capability]]\nid = '\">{SCRIPT}'\npresent = '{SCRIPT}'\n"
        ),
    );
    let name = "a' onclick='x &amp; #1.html";
    project
        .lesson("one", &[(name, SCRIPT), ("x.svg", "<svg onload='x'/>")])
        .with("lesson.toml", format!("title = '{SCRIPT}'\nsummary = '{SCRIPT}'\nadds = ['\">{SCRIPT}']\n"))
        .with(
            "lesson.md",
            format!(
                "{SCRIPT}\n\nA Vec<String> {SCRIPT} <kbd onclick=x style=y>Esc</kbd> <!-- unseen -->\n\n\
                 ## Heading {{onclick=x .sidebar}}\n\n\
                 [one](javascript:x) [two](JaVaScRiPt:x) [three](data:text/html,x) <javascript:x>\n\
                 <a href=java&#9;script:x>four</a> <a href=\"x.svg\">five</a> <img src=x.svg onerror=x>\n\n\
                 <iframe src=\"x.svg\"></iframe>\n\n</div></div>\n\n\
                 ```\"><script>\ncode\n```\n\n<details><summary>More</summary>\n\nLeft open.\n"
            ),
        );
    project.run(BUILD).ok();
    assert_sound(&project);

    let series = Element::parse(&project.read("dist/index.html"));
    for selector in ["title", "h1", ".lead", ".lessons div p", ".lessons div a"] {
        assert_eq!(series.texts(selector)[0], SCRIPT);
    }
    for tab in ["index", "changes", "files", "delivery"] {
        let page = page(&project, &format!("lesson-01/{tab}.html"));
        assert_eq!(page.texts("h1"), [SCRIPT]);
        assert_eq!(page.texts(".current a")[0], format!("1{SCRIPT}"));
    }
    let text = page(&project, "lesson-01/index.html");
    let article = text.all("article")[0];
    assert_has(
        &article.text,
        &[
            &format!("A Vec<String> {SCRIPT} Esc"),
            "one two three",
            "<iframe",
        ],
    );
    assert!(!article.text.contains("unseen") && article.all(".sidebar").is_empty());
    assert_eq!(article.texts("details summary"), ["More"]);
    let file = page(&project, page(&project, "lesson-01/files.html").link(name));
    assert_eq!(
        (file.texts("h1"), file.texts(".listing span")),
        (vec![name], vec![SCRIPT])
    );
    assert_eq!(
        file.all(".listing a")[0].get("title"),
        format!("Lesson 1: {SCRIPT}")
    );
}

#[test]
fn any_jumble_of_markdown_gives_sound_pages() {
    let pieces: Vec<&str> = "\n|\n|\n\n|\n\n| |    |# |## |> |- |1. |---|===|*|**|~~|`|\n```|\n```diff rust\n|\
        \n```console\n|$ |+|-|\\\n|ż|:|`a.rs`:\n\n|[x](a.rs)|![x](https://example.com)|[![x](a.rs)](a.rs)|\
        [x](javascript:x)|<br>|<script>|</script>|</div>|<!--|-->|&lt;|[!NOTE]\n|\r|\t"
        .split('|')
        .collect();
    for seed in cases(1) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut project = Project::new("");
        project.lesson("start", &[("a.rs", "\n")]);
        for lesson in 0..30 {
            let text: String = (0..150)
                .flat_map(|_| rng.choice(&pieces).copied())
                .collect();
            project
                .patch(&format!("text{lesson}"), "")
                .with("lesson.md", text);
        }
        project.run(BUILD).ok();
        assert_sound(&project);
    }
}

//! Manifests, folders, includes and templates.

use std::fs;

use crate::support::{MANIFEST, PREVIEW, Project, assert_has, one_lesson, snapshot};

#[test]
fn lessons_are_in_numeric_order_and_numbered_by_position() {
    let project = Project::new("");
    for (order, slug) in (1..=11).chain([40]).zip('a'..) {
        fs::create_dir_all(project.path(&format!("lessons/{order}-{slug}"))).unwrap();
    }
    let run = project.run(&["list"]);
    let slugs: String = run
        .ok()
        .stdout
        .lines()
        .map(|line| line.split_whitespace().nth(1).unwrap())
        .collect();
    assert_eq!(slugs, "abcdefghijkl");
    project.run(PREVIEW).ok();
    assert!(
        project
            .read("dist/lesson-12/README.md")
            .starts_with("# Lesson 12: L\n")
    );
    (100..188).for_each(|order| {
        project.write(&format!("lessons/{order}-s{order}/lesson.toml"), "");
    });
    project.run(PREVIEW).ok();
    assert!(project.path("dist/lesson-001").exists() && !project.path("dist/lesson-01").exists());
}

#[test]
fn the_course_is_found_upward_or_by_option() {
    let project = one_lesson("");
    let from = |folder, args: &[&str]| {
        project
            .command(args)
            .current_dir(folder)
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(from(project.path("lessons/01-start"), &["list"]), Some(0));
    assert_eq!(from(project.beside(""), &["-C", "course", "list"]), Some(0));
    assert_eq!(from(project.beside(""), &["list", "-C", "course"]), Some(0));
    Project::empty()
        .run(&["list"])
        .refused(&["there is no course.toml", "lessonsmith init"]);
    Project::new("").refuses(&["no lessons"]);
}

#[test]
fn a_bad_manifest_is_reported_at_its_line() {
    let in_course = [
        ("titel = \"x\"", "course.toml:4:1", "did you mean `title`?"),
        (
            "[[check]]\nname = \"a\"\nrun = \"x\"\ntimout = 3",
            "course.toml:7:1",
            "did you mean `timeout`?",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"echo 'open\"",
            "course.toml:6:7",
            "cannot split",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"true && false\"",
            "course.toml:6:7",
            "without a shell",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"A=1 true\"",
            "course.toml:6:7",
            "without a shell",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"x\"\nmask = [\"(\"]",
            "course.toml:7:9",
            "regular expression",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"x\"\nstdin = \"a.tx\"",
            "course.toml:7:9",
            "did you mean `a.txt`?",
        ),
        (
            "[[check]]\nname = \"a\"\nrun = \"x\"\n[[check]]\nname = \"a\"",
            "course.toml:8:8",
            "twice",
        ),
        ("[[check]]\nname = \"a\"", "course.toml:5:8", "no command"),
        ("[[include]]\nfrom = \"../up\"", "course.toml:5:8", "`..`"),
        (
            "[[include]]\nfrom = \"absent\"",
            "course.toml:5:8",
            "no files",
        ),
        (
            "[[include]]\nfrom = \"dist\"",
            "course.toml:5:8",
            "cannot come from",
        ),
        (
            "[[include]]\nfrom = \"x\"\nsince = \"strat\"",
            "course.toml:6:9",
            "did you mean `start`?",
        ),
        ("summary = ", "course.toml:4:", "TOML"),
    ];
    for (extra, place, message) in in_course {
        one_lesson(extra).refuses(&[place, message]);
    }
    let mut project = one_lesson("[[capability]]\nid = \"drafts\"");
    project
        .with("lesson.toml", "\nadds = [\"draft\"]")
        .refuses(&[
            "lesson 1 (start)",
            "01-start/lesson.toml:2:9",
            "did you mean `drafts`?",
        ]);
    project
        .with("lesson.toml", "sumary = \"\"")
        .refuses(&["lesson.toml:1:1", "did you mean `summary`?"]);
    project
        .write("course.toml", MANIFEST.replace("demo", "../demo"))
        .refuses(&["course.toml:2:8", "cannot name the archive"]);
    project
        .write("course.toml", "format = 1\nname = \"a\"")
        .refuses(&["`title` is missing"]);
    project
        .write("course.toml", "format = 2\nnovelty = true")
        .refuses(&["course.toml:1:10", "upgrade lessonsmith"]);
}

#[test]
fn a_misnamed_file_is_never_ignored() {
    let cases = [
        ("lessons/01-start/Lesson.md", "did you mean `lesson.md`?"),
        ("lessons/01-start/README.md", "did you mean `lesson.md`?"),
        (
            "lessons/01-start/change.patch",
            "did you mean `changes.patch`?",
        ),
        (
            "lessons/01-start/changes.patch.txt",
            "did you mean `changes.patch`?",
        ),
        ("lessons/01-start/Starter/a.rs", "did you mean `starter`?"),
        ("lessons/01-start/starter/a.rs", "exercise ="),
        ("lessons/01-start/src/main.rs", "lessonsmith edit"),
        ("lessons/02-next.patch", "belongs to no lesson"),
        ("lessons/next/lesson.md", "NUMBER-SLUG"),
        ("lessons/1-other/lesson.md", "same number"),
        ("lessons/02-start/lesson.md", "same slug"),
        ("lessons/02-7/lesson.md", "position"),
        ("lessons/02-lesson-03/lesson.md", "position"),
        ("templates/README.md.tera", "did you mean `README.md`?"),
        ("templates/lessons/x", "did you mean `lesson`?"),
        ("template/README.md", "did you mean `templates`?"),
    ];
    for (path, message) in cases {
        one_lesson("").write(path, "text\n").refuses(&[message]);
    }
    let project = one_lesson("");
    project.write("lessons/01-start/_notes.md", "mine\n");
    assert_eq!(project.state(1).len(), 1);
}

#[test]
fn includes_reach_their_lessons_without_droppings() {
    let mut project = Project::new(
        "[[include]]\nfrom = \"./corpus/\"\nto = \"data\"\nsince = \"b\"\nuntil = \"b\"\n[[include]]\nfrom = \"LICENSE\"",
    );
    project
        .lesson("a", &[])
        .lesson("b", &[])
        .lesson("c", &[])
        .write("LICENSE", "{{ not a template }}\r\n");
    for path in [".DS_Store", ".a.md.swp", "a.md~", "target/debug/x"] {
        project
            .write(&format!("corpus/{path}"), "junk")
            .write(&format!("lessons/02-b/{path}"), "junk");
    }
    project
        .write("lessons/.DS_Store", "junk")
        .write("corpus/.hidden", "kept")
        .write("corpus/topics/target/a.md", "kept");
    assert_eq!(
        project.state(2).keys().collect::<Vec<_>>(),
        ["LICENSE", "data/.hidden", "data/topics/target/a.md"]
    );
    assert_eq!(project.state(1), project.state(3));
    assert_eq!(project.state(3)["LICENSE"].0, b"{{ not a template }}\r\n");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_course_is_never_followed() {
    use crate::support::write;
    use std::os::unix::fs::symlink;
    let project = one_lesson("[[include]]\nfrom = \"corpus\"");
    project
        .write("corpus/a.md", "a")
        .write("shared.md", "inside");
    symlink("../shared.md", project.path("corpus/b.md")).unwrap();
    assert_eq!(project.state(1)["corpus/b.md"].0, b"inside");
    write(&project.beside("private/secret"), "secret");
    for (link, target) in [
        ("corpus/c.md", "private/secret"),
        ("corpus/d", "private"),
        ("templates", "private"),
        ("lessons/01-start/lesson.md", "private/secret"),
    ] {
        symlink(project.beside(target), project.path(link)).unwrap();
        project.refuses(&[link, "outside the course"]);
        fs::remove_file(project.path(link)).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_another_platform_cannot_unpack_are_refused() {
    let cases: [(&[&str], &str); 7] = [
        (&["src/aux.rs"], "reserves the name `aux`"),
        (&["COM1/a"], "reserves"),
        (&["a:b"], "':'"),
        (&["ends."], "end in a dot"),
        (&["README.md", "Readme.md"], "letter case"),
        (&["Src/a", "src/b"], "letter case"),
        (&["\u{e9}", "e\u{301}"], "accent"),
    ];
    for (names, message) in cases {
        let files: Vec<_> = names.iter().map(|name| (*name, "x\n")).collect();
        Project::new("")
            .lesson("start", &files)
            .refuses(&["lesson 1 (start)", message]);
    }
}

#[test]
fn a_lessons_own_readme_stays_and_other_clashes_are_errors() {
    let mut project = Project::new("");
    project.lesson("own", &[("Readme.md", "mine\n")]);
    let state = project.state(1);
    assert_eq!(state["Readme.md"].0, b"mine\n");
    assert!(state["LESSON.md"].0.starts_with(b"# Lesson 1"));
    assert_has(&project.read("dist/README.md"), &["(lesson-01/LESSON.md)"]);
    project
        .lesson("clash", &[("DELIVERY.md", "mine\n")])
        .refuses(&["lesson 2 (clash)", "DELIVERY.md clashes", "changes.patch:"]);
    one_lesson("")
        .write("templates/lesson/a.txt", "")
        .refuses(&["the template templates/lesson/a.txt", "the lesson's source"]);
    one_lesson("[[include]]\nfrom = \"x\"\nto = \"a.txt\"")
        .write("x/y", "")
        .refuses(&["the include `x`", "a.txt"]);
}

#[test]
fn templates_are_overridden_and_their_faults_located() {
    let project = one_lesson("[vars]\nprotocol = 2026-07-28\nz = 1\na = 2");
    project.write("templates/README.md", "{% include \"parts/top.md\" %}{% for name, value in vars %}{{ name }}={{ value }} {% endfor %}");
    project
        .write("templates/parts/top.md", "{{ lesson.title }}")
        .run(PREVIEW)
        .ok();
    assert_eq!(
        project.read("dist/lesson-01/README.md"),
        "Start\nprotocol=2026-07-28 z=1 a=2 \n"
    );
    let faults = [
        ("\n{{ lesson.titel }}", ":2:", "titel"),
        (
            "\n\n{% if lesson.sumary %}x{% endif %}",
            ":3:7",
            "did you mean `summary`?",
        ),
        ("{% if typo %}x{% endif %}", ":1:7", "`typo`"),
        ("é\né {{ lesson.title | shout }}", ":2:", "shout"),
        ("{% if lesson %}", ":", "help:"),
        ("\n{% include \"absent.md\" %}", ":2:", "absent.md"),
    ];
    for (template, place, message) in faults {
        project
            .write("templates/parts/top.md", template)
            .refuses(&[&format!("templates/parts/top.md{place}"), message]);
    }
}

#[test]
fn users_text_stays_text_in_pages_and_reports() {
    const HOSTILE: &str = "<script>a|b</script> *c* [d](e)";
    let check = format!(
        "[[check]]\nname = \"{HOSTILE}\"\nrun = \"git '{HOSTILE}'\"\nfails = \"not a git command\""
    );
    let mut project = one_lesson(&check);
    project.with(
        "lesson.toml",
        format!("title = \"{HOSTILE}\"\nsummary = \"`x|y` {HOSTILE}\""),
    );
    project
        .with(
            "lesson.md",
            format!("{{{{ output(check=\"{HOSTILE}\") }}}}"),
        )
        .run(&["build"])
        .ok();
    for page in ["README.md", "lesson-01/README.md", "lesson-01/DELIVERY.md"] {
        let mut html = String::new();
        let markdown = project.read(&format!("dist/{page}"));
        pulldown_cmark::html::push_html(
            &mut html,
            pulldown_cmark::Parser::new_ext(&markdown, lessonsmith::markdown::OPTIONS),
        );
        let shown = html
            .matches("&lt;script&gt;a|b&lt;/script&gt; *c* [d](e)")
            .count();
        assert!(
            shown >= 2 && shown == html.matches("script&gt;a").count() && !html.contains("<script"),
            "{html}"
        );
    }
    project.write(
        "course.toml",
        format!(
            "{MANIFEST}{}",
            check.replace("not a git command", "\\u0001other")
        ),
    );
    project.run(&["verify", "--junit", "report.xml"]).exits(1);
    let xml = project.read("report.xml");
    assert_has(
        &xml,
        &[
            "failures=\"1\"",
            "name=\"&lt;script&gt;a|b&lt;",
            "<failure message=",
        ],
    );
    assert!(!xml.contains("<script") && !xml.contains('\u{1}'), "{xml}");
}

#[test]
fn the_frozen_format_1_course_builds() {
    let project = Project::empty();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    snapshot(&fixture).iter().for_each(|(path, (bytes, _))| {
        project.write(path, bytes);
    });
    assert!(
        project
            .run(&["build"])
            .ok()
            .stdout
            .starts_with("3 lessons, 3 passed\n")
    );
    assert_has(
        &project.read("dist/lesson-02/README.md"),
        &[
            "$ WHO=you cargo run -q < data/input.txt\nyou: […] words\n",
            "[lesson 1 (Count)]",
        ],
    );
    assert_has(
        &project.read("dist/exercises/lesson-02/README.md"),
        &["- `counts_words`"],
    );
    assert_has(&project.read("dist/lesson-03/README.md"), &["error[E0382]"]);
    assert_has(
        &project.read("dist/lesson-03/DELIVERY.md"),
        &["It counts nothing."],
    );
    assert_eq!(
        project.read("dist/README.md"),
        "Frozen: count words moved \n"
    );
    assert!(
        project.path("dist/lesson-02/flow.svg").exists()
            && !project.path("dist/lesson-03/data").exists()
    );
}

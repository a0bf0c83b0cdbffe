//! Files as people really save them.

use std::fs;

use crate::support::{PREVIEW, Project, snapshot, write};

fn course() -> Project {
    let mut project = Project::new("summary = \"\"\"\nDwie\nlinie: żółć\"\"\"\n");
    project
        .write("templates/lesson/NOTICE", "{{ lesson.title }}\n日本語\n")
        .write("templates/series.md", "# Курс\n\n{{ course.summary }}\n");
    project
        .lesson(
            "początek",
            &[("src/ü.rs", "// é\nfn a() {}\n"), ("logo.png", "\0\x01")],
        )
        .with("lesson.toml", "title = \"Łódź\"\n");
    project.with(
        "lesson.md",
        "## Übung {#u}\n\n```\n{{ x }}\n```\n\n{{ code(path=\"src/ü.rs\", item=\"a\") }}\n",
    );
    project
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn marks_line_endings_and_utf16_give_the_same_archive() {
    let project = course();
    let clean = snapshot(&project.path(""));
    project.run(PREVIEW).ok();
    let zip = fs::read(project.path("dist/demo.zip")).unwrap();
    let variants: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            utf16(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            )
        },
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        |text| text.trim_end_matches('\n').into(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        let copy = project.beside(&format!("mój kurs {index}"));
        clean.iter().for_each(|(path, (bytes, _))| {
            write(&copy.join(path), variant(str::from_utf8(bytes).unwrap()))
        });
        project
            .run(&[PREVIEW, &["-C", copy.to_str().unwrap()]].concat())
            .ok();
        assert!(
            fs::read(copy.join("dist/demo.zip")).unwrap() == zip,
            "variant {index}"
        );
    }
}

#[test]
fn what_cannot_be_told_apart_names_its_cause() {
    course()
        .with("lesson.toml", "title\u{a0}= \"a\"")
        .refuses(&["line 1 has a no-break space"]);
    course().with("lesson.md", b"fine\ncaf\xe9\n").refuses(&[
        "lesson.md:2:",
        "not UTF-8",
        "save it as UTF-8",
    ]);
    course()
        .with("lesson.toml", utf16("title = \"a\"", u16::to_le_bytes))
        .refuses(&["lesson.toml:1:", "save it as UTF-8"]);
    course()
        .with(
            "changes.patch",
            utf16("diff --git a/a b/a\n", u16::to_le_bytes),
        )
        .refuses(&["UTF-16"]);
    course()
        .with(
            "changes.patch",
            "--- /dev/null\r+++ b/a\r@@ -0,0 +1 @@\r+a\r",
        )
        .refuses(&["CR alone"]);
    course()
        .with(
            "changes.patch",
            "diff --git a/a b/a\rnew file mode 100644\r",
        )
        .refuses(&["CR alone"]);
    course()
        .with("lesson.md", "One\r\r```\r{{ x }}\r```\r")
        .run(PREVIEW)
        .ok();
}

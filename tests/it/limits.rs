//! Input past a limit is refused before it takes time or memory.

use std::fs;
use std::io::Write;

use crate::support::{Project, one_lesson};

fn sparse(project: &Project, path: &str, mib: u64) {
    project.write(path, "");
    fs::File::options()
        .write(true)
        .open(project.path(path))
        .unwrap()
        .set_len(mib << 20)
        .unwrap();
}

#[test]
fn large_files_and_courses() {
    let project = one_lesson("[[include]]\nfrom = \"data\"");
    sparse(&project, "data/large", 101);
    project
        .run(&["list"])
        .refused(&["large", "limit of 100 MiB"]);
    (0..11).for_each(|number| sparse(&project, &format!("data/{number}"), 99));
    project
        .run(&["list"])
        .refused(&["data", "limit of 1024 MiB"]);

    let project = one_lesson("");
    sparse(&project, "lessons/01-start/changes.patch", 257);
    project
        .run(&["list"])
        .refused(&["changes.patch", "limit of 256 MiB"]);

    let project = one_lesson("");
    (2..=5001).for_each(|number| {
        fs::create_dir(project.path(&format!("lessons/{number}-s{number}"))).unwrap()
    });
    project
        .run(&["list"])
        .refused(&["lessons", "limit of 5000"]);
}

#[test]
fn patches_that_inflate() {
    let mut project = Project::new("");
    project.patch("one", "diff --git a/a b/a\nnew file mode 100644\nGIT binary patch\nliteral 9000000000\nHcmV?d00001\n\n");
    project.refuses(&["changes.patch:4:", "limit of 100 MiB"]);
    let files: String = (0..50_001)
        .map(|number| format!("diff --git a/{number} b/{number}\nnew file mode 100644\n"))
        .collect();
    project
        .with("changes.patch", files)
        .run(&["list"])
        .refused(&["limit of 50000"]);
    let deep = "a/".repeat(600);
    project
        .with(
            "changes.patch",
            format!("--- /dev/null\n+++ b/{deep}a\n@@ -0,0 +1 @@\n+a\n"),
        )
        .refuses(&["limit of 1024 bytes"]);
}

#[test]
fn templates_that_recurse_or_flood() {
    let project = one_lesson("");
    let flood = format!(
        "{{% for a in range(end=100000) %}}{{% for b in range(end=100000) %}}{}{{% endfor %}}{{% endfor %}}",
        "x".repeat(1000)
    );
    let cases = [
        (flood.as_str(), "limit of"),
        (
            "{% for a in range(end=100000) %}{% for b in range(end=100000) %}{% endfor %}{% endfor %}",
            "limit of",
        ),
        ("{% include \"README.md\" %}", "Circular include"),
        ("{% extends \"README.md\" %}", "Circular extend"),
        (
            "{% component again() %}{{ <again/> }}{% endcomponent again %}{{ <again/> }}",
            "recursion",
        ),
    ];
    for (template, message) in cases {
        project
            .write("templates/README.md", template)
            .refuses(&[message]);
    }
}

#[test]
fn code_nested_too_deeply_to_parse() {
    for (open, close) in [
        ("(", ")"),
        ("!", ""),
        ("return ", ""),
        ("|a, b| ", ""),
        ("A::<B, ", ">"),
    ] {
        let mut project = Project::new("");
        let code = format!(
            "fn a() {{ {}1{} }}\n",
            open.repeat(50_000),
            close.repeat(50_000)
        );
        project
            .lesson("one", &[("a.rs", &code)])
            .with("lesson.md", "{{ code(path=\"a.rs\", item=\"a\") }}");
        project.refuses(&["lesson.md:1:", "limit of", "`from=`"]);
    }
}

#[test]
fn zips_that_lie_or_reach_outside() {
    let project = Project::empty();
    let zip_with = |name: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.start_file(name, zip::write::SimpleFileOptions::DEFAULT)
            .unwrap();
        zip.write_all(&[0; 4096]).unwrap();
        zip.finish().unwrap().into_inner()
    };
    let claiming = |size: u32| {
        let mut bytes = zip_with("demo/a");
        // The unpacked size, in the local header and in the central directory.
        let central = bytes
            .windows(4)
            .position(|window| window == b"PK\x01\x02")
            .unwrap();
        [22, central + 24]
            .iter()
            .for_each(|at| bytes[*at..at + 4].copy_from_slice(&size.to_le_bytes()));
        bytes
    };
    let cases = [
        (zip_with("demo/../../a"), "`..`"),
        (zip_with("/a"), "absolute"),
        (claiming(1 << 30), "limit of 100 MiB"),
        (claiming(10), "not a readable zip"),
    ];
    for (bytes, message) in cases {
        project
            .write("a.zip", bytes)
            .run(&["verify", "--archive", "a.zip"])
            .refused(&[message]);
    }
}

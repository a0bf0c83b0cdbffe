//! `add`, `move` and `remove`.

use super::series;
use crate::support::{MANIFEST, PREVIEW, Project, assert_has};

/// Each lesson adds a file named after it.
fn course(extra: &str) -> Project {
    let mut project = Project::new(extra);
    for slug in ["a", "b", "c", "d"] {
        project
            .lesson(slug, &[(slug, slug)])
            .with("lesson.md", format!("About {slug}.\n"));
    }
    project
}

fn listed(project: &Project) -> Vec<String> {
    project
        .sources()
        .into_iter()
        .map(|files| files.into_keys().collect())
        .collect()
}

#[test]
fn a_lesson_is_added_when_it_is_saved() {
    let project = course("");
    let before = project.stored();
    project.does("add x --after b").ok();
    project
        .does("edit 1")
        .refused(&["the addition of lesson 3 (x) is not saved yet"]);
    project.does("abort").ok();
    assert_eq!(project.stored(), before);

    project
        .run(&["add", "x", "--after", "2", "--title", "Say \"x\""])
        .ok();
    assert_has(
        &project.write("work/x", "x").does("save").ok().stdout,
        &["lessons/03-x/lesson.md"],
    );
    assert_eq!(project.folders(), ["01-a", "02-b", "03-x", "04-c", "05-d"]);
    assert_eq!(listed(&project), ["a", "ab", "abx", "abcx", "abcdx"]);
    assert_eq!(project.read("lessons/05-d/lesson.md"), "About d.\n");
    assert_has(&project.does("list").ok().stdout, &["Say \"x\""]);
    project.does("undo").ok();
    assert_eq!(project.stored(), before);

    for (command, file) in [("add first --after 0", "work/0"), ("add last", "work/z")] {
        project.does(command).ok();
        project.write(file, file).does("save").ok();
    }
    assert_eq!(
        listed(&project),
        ["0", "0a", "0ab", "0abc", "0abcd", "0abcdz"]
    );
    project.does("add A").refused(&["has that slug already"]);
    project.does("add 7").refused(&["cannot be a slug"]);
    project.does("add ../x").refused(&["cannot be a slug"]);
}

#[test]
fn the_first_lesson_of_an_empty_course_can_be_added() {
    let project = Project::new("");
    project.does("add start").ok();
    project.write("work/f", "f\n").does("save").ok();
    assert_eq!(project.versions("f"), ["f\n"]);
}

#[test]
fn a_lesson_moves_with_its_changes_and_its_text() {
    let project = course("");
    let before = project.stored();
    project.write("lessons/04-d/.lesson.md.swp", "unsaved");
    assert_has(
        &project.does("move d --after 1").ok().stdout,
        &["to position 2", "lessons 2-4", "kept/1"],
    );
    assert_eq!(project.folders(), ["01-a", "02-d", "03-b", "04-c"]);
    assert_eq!(listed(&project), ["a", "ad", "abd", "abcd"]);
    assert_eq!(
        project.read(".lessonsmith/kept/1/lessons/04-d/.lesson.md.swp"),
        "unsaved"
    );
    project.does("move 2 --after 4").ok();
    assert_eq!(project.stored(), before);
    assert_has(
        &project.does("move 1 --after 0").ok().stdout,
        &["Nothing has changed."],
    );
    project
        .does("move 2 --after b")
        .refused(&["cannot come after itself"]);
}

#[test]
fn a_move_that_conflicts_is_finished_by_save() {
    let project = series("f", &["1\n", "1\n2\n", "1\n2\n3\n"]);
    assert_has(
        &project.does("move c --after a").exits(1).stdout,
        &["the move of lesson 3 (c)", "at lesson 2 (c)"],
    );
    assert_eq!(project.folders(), ["01-a", "02-b", "03-c"]);
    project.write("work/f", "1\n3\n").does("save").exits(1);
    project.write("work/f", "1\n2\n3\n").does("save").ok();
    assert_eq!(project.folders(), ["01-a", "02-c", "03-b"]);
    assert_eq!(project.versions("f"), ["1\n", "1\n3\n", "1\n2\n3\n"]);
}

#[test]
fn a_removed_lesson_takes_its_changes_along_or_leaves_them_to_the_next() {
    let project = course("[[capability]]\nid = \"bee\"\npresent = \"Has b.\"\n");
    project.write("lessons/02-b/lesson.toml", "adds = [\"bee\"]\n");
    project.write("lessons/04-d/lesson.md", "See {{ lesson(slug=\"b\") }}.\n");
    assert_has(
        &project.does("remove b").ok().stdout,
        &["lessons/03-d/lesson.md still links to `b`"],
    );
    assert_eq!(listed(&project), ["a", "ac", "acd"]);
    assert_eq!(
        project.read(".lessonsmith/kept/1/lessons/02-b/lesson.md"),
        "About b.\n"
    );
    project.does("undo").ok();

    project.does("remove b --keep-changes").ok();
    assert_eq!(listed(&project), ["a", "abc", "abcd"]);
    assert_eq!(
        project.read("lessons/02-c/lesson.toml"),
        "adds = [\"bee\"]\n"
    );
    project
        .does("remove d --keep-changes")
        .refused(&["is the last"]);
}

#[test]
fn every_lesson_that_had_an_include_keeps_it() {
    let include = |since, until| {
        format!(
            "\n[[include]]\nfrom = \"data\"\nsince = \"{since}\" # Here.\nuntil = \"{until}\"\n"
        )
    };
    let project = course("");
    let saved = |rest: &str| format!("{MANIFEST}{rest}").replace('\n', "\r\n");
    project
        .write("data/x", "x")
        .write("course.toml", saved(&include("b", "c")));
    for (command, expected) in [
        ("move c --after 0", include("c", "b")),
        ("remove c", include("a", "b")),
        ("remove b", include("a", "a")),
        ("remove a", String::new()),
    ] {
        project.does(command).ok();
        assert_eq!(project.read("course.toml"), saved(&expected), "{command}");
        project.run(PREVIEW).ok();
    }
    assert_eq!(project.read("data/x"), "x");
}

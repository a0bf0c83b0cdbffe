//! The reader is the same with any cache.

use super::BUILD;
use crate::support::{Project, Run, snapshot};

#[test]
fn the_cache_saves_work_and_never_changes_a_byte() {
    let mut project = Project::new("");
    project.lesson("one", &[("a.rs", "fn a() {}\n"), ("b.rs", "fn b() {}\n")]);
    project.lesson("two", &[("a.rs", "fn a() {}\n// ż\n")]);
    let shelf = project.beside("cache/reader");
    let zip = |project: &Project| {
        project.run(BUILD).ok();
        std::fs::read(project.path("dist/demo.zip")).unwrap()
    };
    let times = || -> Vec<_> {
        let names = snapshot(&shelf).into_keys();
        names
            .map(|name| shelf.join(name).metadata().unwrap().modified().unwrap())
            .collect()
    };
    let (cold, written) = (zip(&project), times());
    assert!(written.len() >= 3);
    assert!(zip(&project) == cold);
    assert_eq!(times(), written, "nothing is coloured twice");

    for (index, (name, (mut bytes, _))) in snapshot(&shelf).into_iter().enumerate() {
        let last = bytes.len() - 1;
        match index % 3 {
            0 => bytes[0] = b'"',
            1 => bytes[last] ^= 1,
            _ => bytes.truncate(3),
        }
        std::fs::write(shelf.join(name), bytes).unwrap();
    }
    assert!(zip(&project) == cold);
    let not_a_folder = project.path("course.toml/cache");
    assert!(zip(project.env("LESSONSMITH_CACHE_DIR", not_a_folder)) == cold);
}

#[test]
fn after_any_edit_a_warm_build_is_the_same_as_a_cold_one() {
    let mut project =
        Project::new("[[check]]\nname = 'v'\nrun = 'git --version'\n[vars]\nword = 'a'\n");
    project
        .lesson("one", &[("a.rs", "fn a() {}\n")])
        .with("lesson.md", "# First\n");
    project
        .lesson("two", &[("b.rs", "fn b() {}\n")])
        .with("lesson.md", "[a](a.rs) {{ vars.word }}\n");
    project.run(BUILD).ok();
    let patch = project
        .read("lessons/01-one/changes.patch")
        .replace("fn a", "fn c");
    let manifest = project.read("course.toml").replace("'a'", "'b'");
    let mut last = snapshot(&project.path("dist"));
    for (index, (path, content, command)) in [
        ("lessons/01-one/lesson.md", "# First\nMore.\n", BUILD),
        ("lessons/01-one/lesson.md", "# Another title\n", BUILD),
        ("lessons/01-one/changes.patch", &patch, BUILD),
        ("lessons/02-two/plan.png", "\0", BUILD),
        ("course.toml", &manifest, BUILD),
        ("templates/reader/words.toml", "files = 'Pliki'", BUILD),
        ("templates/reader/change.html", "{{ change.path }}", BUILD),
        ("lessons/00-zero/lesson.md", "Before.\n", BUILD),
        ("notes.txt", "Only the statuses change.", &["build"]),
    ]
    .into_iter()
    .enumerate()
    {
        project.write(path, content);
        project.run(command).ok();
        let warm = snapshot(&project.path("dist"));
        let mut cold = project.command(command);
        cold.env(
            "LESSONSMITH_CACHE_DIR",
            project.beside(&format!("cold-{index}")),
        );
        Run::from(cold.output().unwrap()).ok();
        assert!(
            warm != last && warm == snapshot(&project.path("dist")),
            "{path}"
        );
        last = warm;
    }
}

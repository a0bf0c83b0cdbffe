//! `init`, and the author's guide followed to the letter.

use std::fs;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::{Project, Run, assert_has, git, write};

/// Each fenced block's info string and content.
fn blocks(page: &str) -> Vec<(String, String)> {
    let (mut blocks, mut is_open) = (Vec::<(String, String)>::new(), false);
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                is_open = true;
                blocks.push((info.into_string(), String::new()));
            }
            Event::Text(text) if is_open => blocks.last_mut().unwrap().1 += &text,
            _ => is_open = false,
        }
    }
    blocks
}

/// A `console` block is run, and must print what it shows; `...` stands for lines that vary.
/// A block whose info string names a file is that file's content, or with `diff` a change to it.
#[test]
fn the_guide_works_as_written() {
    let project = Project::empty();
    let (mut here, mut commands) = (project.path(""), 0);
    for (info, body) in blocks(&include_str!("../../../docs/guide.md").replace("\r\n", "\n")) {
        match info.split(' ').collect::<Vec<_>>()[..] {
            ["console"] => {
                for entry in format!("\n{body}").split("\n$ ").skip(1) {
                    let (line, shown) = entry.split_once('\n').unwrap_or((entry, ""));
                    let words = shell_words::split(line).unwrap();
                    let mut command = match &*words[0] {
                        "cd" => {
                            here.push(&words[1]);
                            continue;
                        }
                        "lessonsmith" => project.command(&[]),
                        program => Command::new(program),
                    };
                    command
                        .args(&words[1..])
                        .current_dir(&here)
                        .env_remove("CARGO_TARGET_DIR");
                    let run = Run::from(command.output().unwrap());
                    run.exits(i32::from(shown.contains("conflict  ")));
                    let printed = run.stdout.replace('\\', "/");
                    if shown.contains("...") {
                        assert_has(
                            &printed,
                            &shown.split("...").map(str::trim).collect::<Vec<_>>(),
                        );
                    } else {
                        assert_eq!(printed.trim(), shown.trim(), "{line}");
                    }
                    commands += 1;
                }
            }
            ["diff", path] => {
                let side = |other| {
                    let lines = body.lines().filter(|line| !line.starts_with(other));
                    lines
                        .map(|line| format!("{}\n", line.get(1..).unwrap_or("")))
                        .collect::<String>()
                };
                let text = fs::read_to_string(here.join(path)).unwrap();
                assert_has(&text, &[&side('+')]);
                write(&here.join(path), text.replacen(&side('+'), &side('-'), 1));
            }
            [_, path] => write(&here.join(path), body),
            _ => {}
        }
    }
    assert!(commands >= 10 && here.join("dist/greeter.zip").exists());
}

#[test]
fn init_writes_only_where_nothing_is_in_the_way() {
    let project = Project::empty();
    project
        .write("data/mine.txt", "mine")
        .does("init")
        .refused(&["has data already"]);
    assert_eq!(project.stored().len(), 1);
    project.run(&["init", "Mon cours é"]).ok();
    project
        .run(&["init", "Mon cours é"])
        .refused(&["has course.toml already"]);
    assert_has(
        &project.read("Mon cours é/course.toml"),
        &["name = \"mon-cours-e\""],
    );

    let course = project.path("Mon cours é");
    project.run(&["-C", "Mon cours é", "edit", "2"]).ok();
    git(&course, &["init", "-q"]);
    assert_eq!(
        git(
            &course,
            &["status", "--porcelain", "--", "work", ".lessonsmith"]
        ),
        b""
    );
    let attributes = git(
        &course,
        &[
            "check-attr",
            "text",
            "data/guests.txt",
            "lessons/01-hello/changes.patch",
        ],
    );
    assert_eq!(
        attributes,
        b"data/guests.txt: text: unset\nlessons/01-hello/changes.patch: text: unset\n"
    );
}

//! The manual says what the program does.

use std::path::Path;

use clap::CommandFactory;
use lessonsmith::limits;
use regex::Regex;

use crate::support::{Project, assert_has, snapshot};

fn repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path))
        .unwrap()
        .replace("\r\n", "\n")
}

#[test]
fn the_command_reference_is_the_programs_own_help() {
    let project = Project::empty();
    let help = |args: &[&str]| {
        let output = project
            .command(args)
            .arg("--help")
            .env("COLUMNS", "100")
            .output()
            .unwrap();
        String::from_utf8(output.stdout)
            .unwrap()
            .replace("lessonsmith.exe", "lessonsmith")
    };
    let mut page = format!(
        "# Commands\n\nThis page is the output of `--help`. `LESSONSMITH_BLESS=1 cargo test docs` rewrites it.\n\n```text\n{}```\n",
        help(&[])
    );
    for command in lessonsmith::cli::Cli::command().get_subcommands() {
        let (name, text) = (command.get_name(), help(&[command.get_name()]));
        assert_has(&text, &["Example", &format!("  lessonsmith {name}")]);
        page += &format!("\n## {name}\n\n```text\n{text}```\n");
    }
    if std::env::var_os("LESSONSMITH_BLESS").is_some() {
        std::fs::write(repository("docs/commands.md"), &page).unwrap();
    }
    assert!(
        read("docs/commands.md") == page,
        "run `LESSONSMITH_BLESS=1 cargo test docs`"
    );
}

#[test]
fn every_command_in_the_manual_parses_and_every_link_leads_somewhere() {
    let command =
        Regex::new(r"(?m)^\s*(?:\$ )?lessonsmith ([^\n#>]*?)(?: {2,}[^\n]*| *[#>][^\n]*)?$")
            .unwrap();
    let link = Regex::new(r"\]\(([^):#]+)(?:#[^)]*)?\)").unwrap();
    let code = Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap();
    let docs = snapshot(&repository("docs"))
        .into_keys()
        .filter(|name| name.ends_with(".md"));
    let mut parsed = 0;
    for page in docs
        .map(|name| format!("docs/{name}"))
        .chain(["README.md".into()])
    {
        let text = read(&page);
        for block in code
            .find_iter(&text)
            .filter(|block| block.as_str().starts_with("```"))
        {
            for found in command.captures_iter(block.as_str()) {
                let words = shell_words::split(&format!("lessonsmith {}", &found[1])).unwrap();
                let result = lessonsmith::cli::Cli::command().try_get_matches_from(words);
                assert!(result.is_ok(), "{page}: {}", &found[0]);
                parsed += 1;
            }
        }
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            assert!(
                repository(&page).with_file_name(&found[1]).exists(),
                "{page}: {}",
                &found[1]
            );
        }
    }
    assert!(parsed > 30);
}

#[test]
fn the_manifests_in_the_manual_build() {
    let page = read("docs/course-format.md");
    let example = |name: &str| {
        let start = page.find(&format!("```toml\n# {name}")).unwrap() + "```toml\n".len();
        page[start..].split("```").next().unwrap().to_owned()
    };
    let mut project = Project::empty();
    project
        .write("course.toml", example("course.toml"))
        .write("corpus/a.md", "a");
    project.lesson(
        "start",
        &[
            ("Cargo.toml", ""),
            ("demo/search.jsonl", ""),
            ("tests/a.rs", ""),
        ],
    );
    project.with("lesson.toml", example("lesson.toml")).state(1);
    assert_has(
        &project.read("dist/lesson-01/DELIVERY.md"),
        &["An editor can store", "cargo run -q < demo/search.jsonl"],
    );
}

#[test]
fn the_stated_limits_are_the_real_ones() {
    use limits::*;
    let page = read("docs/course-format.md");
    for limit in [
        FILE,
        PATCH,
        TEXT,
        CONTENT,
        FILES,
        SERIES_FILES,
        SERIES,
        LESSONS,
        PATH,
        NESTING,
        STEPS,
        OUTPUT,
    ] {
        assert_has(&page.replace(',', ""), &[&format!("| {limit} |")]);
    }
}

#[test]
fn a_module_imports_only_from_rows_below_its_own() {
    let page = read("docs/architecture.md");
    let name = Regex::new(r"[a-z_]+").unwrap();
    let cells = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let rows: Vec<Vec<&str>> = cells
        .map(|cell| name.find_iter(cell).map(|name| name.as_str()).collect())
        .collect();
    let row = |module: &str| rows.iter().position(|row| row.contains(&module));
    let import = Regex::new(r"\bcrate::(\{[^}]*\}|[a-z_]+)").unwrap();
    for (path, (bytes, _)) in snapshot(&repository("src")) {
        let module = name.find(&path).unwrap().as_str();
        if !path.ends_with(".rs") || ["lib", "main"].contains(&module) {
            continue;
        }
        let own =
            row(module).unwrap_or_else(|| panic!("docs/architecture.md has no row for `{module}`"));
        let source = String::from_utf8(bytes).unwrap();
        for found in import.captures_iter(&source) {
            for used in found[1]
                .split(',')
                .filter_map(|part| name.find(part))
                .map(|used| used.as_str())
            {
                assert!(
                    used == module || row(used) > Some(own),
                    "src/{path} imports `{used}`"
                );
            }
        }
    }
}

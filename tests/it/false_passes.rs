//! Ways in which a broken lesson can seem to build. In each, the good lessons around it pass.

use std::fs;

use fastrand::Rng;

use crate::properties::cases;
use crate::support::{CRATE, PREVIEW, Project, assert_has, write};

const MAIN: &str = "src/main.rs";
const GOOD: &str = "fn main() {}\n";

type State<'a> = &'a [(&'a str, &'a str)];

/// Adds a lesson with a manifest, a main function and `files`, and nothing from the last one.
fn add(project: &mut Project, slug: &str, files: State) {
    project.lesson_with(slug, |state| {
        crate::properties::lay_out(state, &Default::default());
        for (path, content) in [("Cargo.toml", CRATE), (MAIN, GOOD)].iter().chain(files) {
            write(&state.join(path), content);
            if content.is_empty() {
                fs::remove_file(state.join(path)).unwrap();
            }
        }
    });
}

/// Checks a good lesson, a broken one and a good one in one folder, then each alone from the zip.
#[track_caller]
fn catches(mut project: Project, good: State, broken: State, message: &str) {
    add(&mut project, "before", good);
    add(&mut project, "broken", broken);
    add(&mut project, "after", good);
    let fast = project.run(&["verify", "--json", "-j", "1"]);
    assert_eq!(
        fast.exits(1).statuses(),
        ["passed", "failed", "passed"],
        "{}",
        fast.stderr
    );
    assert_has(
        &fast.stderr,
        &["error: lesson 2 (broken): the check", "$ cargo", message],
    );
    project.run(PREVIEW).ok();
    let alone = project.run(&["verify", "--json", "--archive", "dist/demo.zip", "broken"]);
    assert_eq!(alone.exits(1).statuses(), ["failed"]);
}

fn plain() -> Project {
    Project::new("")
}

#[test]
fn one_package_name_in_a_shared_target_folder() {
    let mut project = plain();
    let shared = project.beside("shared");
    project
        .env("CARGO_TARGET_DIR", &shared)
        .env("CARGO_BUILD_BUILD_DIR", &shared);
    let config = format!("[build]\ntarget-dir = {shared:?}\n");
    let config = (".cargo/config.toml", config.as_str());
    catches(
        project,
        &[config],
        &[config, (MAIN, "fn main() { 1 }\n")],
        "E0308",
    );
    assert!(!shared.exists());
}

#[test]
fn a_changed_file_with_an_old_time_and_the_same_size() {
    let mut project = Project::new("[[include]]\nfrom = \"part.rs\"\nto = \"src/part.rs\"");
    add(&mut project, "only", &[(MAIN, "mod part;\nfn main() {}\n")]);
    project
        .write("part.rs", "const _: u8 = 1  ;\n")
        .run(&["verify"])
        .ok();
    let part = project
        .write("part.rs", "const _: u8 = 1.0;\n")
        .path("part.rs");
    fs::File::options()
        .write(true)
        .open(part)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert_has(&project.run(&["verify"]).exits(1).stderr, &["E0308"]);
    project
        .write("part.rs", "const _: u8 = 2  ;\n")
        .run(&["verify"])
        .ok();
}

#[test]
fn only_a_new_file() {
    let good = [(MAIN, "mod a;\nfn main() {}\n"), ("src/a.rs", "\n")];
    catches(
        plain(),
        &good,
        &[good[0], good[1], ("src/a/mod.rs", "\n")],
        "E0761",
    );
}

#[test]
fn a_file_that_a_build_script_no_longer_writes() {
    let main = (
        MAIN,
        "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n",
    );
    let writes = "fn main() { std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\", \"fn main() {}\").unwrap() }\n";
    catches(
        plain(),
        &[main, ("build.rs", writes)],
        &[main, ("build.rs", GOOD)],
        "made.rs",
    );
}

#[test]
fn a_parents_manifest() {
    let project = plain();
    write(&project.beside("Cargo.toml"), CRATE);
    write(&project.beside("src/main.rs"), GOOD);
    catches(
        project.with_own_temp(),
        &[],
        &[("Cargo.toml", "")],
        "could not find `Cargo.toml`",
    );
}

const NEEDS_VARIABLE: State = &[(MAIN, "fn main() { env!(\"ONLY_HERE\"); }\n")];

#[test]
fn a_parents_cargo_configuration() {
    let project = plain();
    write(
        &project.beside(".cargo/config.toml"),
        "[env]\nONLY_HERE = \"1\"\n",
    );
    catches(project.with_own_temp(), &[], NEEDS_VARIABLE, "ONLY_HERE");
}

#[test]
fn a_constant_that_cargo_check_accepts() {
    let main = "fn f<const N: usize>() { const { assert!(N > 0) } }\nfn main() { f::<0>() }\n";
    catches(
        plain(),
        &[(MAIN, &main.replace("<0>", "<1>"))],
        &[(MAIN, main)],
        "E0080",
    );
}

#[test]
fn a_removed_binary() {
    let test = (
        "tests/t.rs",
        "#[test]\nfn t() { std::process::Command::new(\"target/debug/extra\").status().unwrap(); }\n",
    );
    catches(
        plain(),
        &[test, ("src/bin/extra.rs", GOOD)],
        &[test],
        "NotFound",
    );
}

#[test]
fn files_left_by_the_last_lessons_tests() {
    let places = "[\"left\".into(), \"target/left\".into(), \"target/debug/deps/left\".into(), \"../left\".into(), std::env::temp_dir().join(\"left\")]";
    let test =
        |body| format!("fn main() {{}}\n#[test]\nfn t() {{ let places = {places}; {body} }}\n");
    let leaves = test("for place in places { std::fs::write(place, \"\").unwrap() }");
    let needs = test("assert!(places.iter().any(|place| place.exists()))");
    catches(
        plain(),
        &[(MAIN, &leaves)],
        &[(MAIN, &needs)],
        "assertion failed",
    );
}

#[test]
fn an_include_that_reaches_outside() {
    let includes = |path: &str| format!("fn main() {{ include_str!({path:?}); }}\n");
    let inside = includes("../Cargo.toml");
    let project = plain();
    let outside = project
        .write("a secret", "")
        .path("a secret")
        .display()
        .to_string();
    catches(
        project,
        &[(MAIN, &inside)],
        &[(MAIN, &includes(&outside))],
        "a secret, which is outside",
    );
    if cfg!(unix) {
        let project = plain();
        let climbing = "../".repeat(40)
            + &project
                .write("secret", "")
                .path("secret")
                .display()
                .to_string();
        catches(
            project,
            &[(MAIN, &inside)],
            &[(MAIN, &includes(&climbing))],
            "outside the lesson's folder",
        );
    }
    catches(
        plain(),
        &[],
        &[(MAIN, &includes("../../lesson-01/Cargo.toml"))],
        "couldn't read",
    );
}

#[test]
fn a_path_dependency_outside() {
    let helper = CRATE.replace("demo", "helper").replace("[workspace]", "");
    for optional in [false, true] {
        let project = plain();
        project
            .write("helper/Cargo.toml", &helper)
            .write("helper/src/lib.rs", "\n");
        let manifest = |path: &str| {
            format!(
                "{CRATE}[dependencies]\nhelper = {{ path = {path:?}, optional = {optional} }}\n"
            )
        };
        let outside = manifest(&project.path("helper").display().to_string());
        let good = [
            ("Cargo.toml", &*manifest("helper")),
            ("helper/Cargo.toml", &helper),
            ("helper/src/lib.rs", "\n"),
        ];
        catches(
            project,
            &good,
            &[("Cargo.toml", &outside)],
            "outside the lesson's folder",
        );
    }
}

#[test]
fn a_git_dependency_on_the_authors_disk() {
    let mut project = plain();
    project.with_registry("");
    let repository = project.beside("helper");
    write(
        &repository.join("Cargo.toml"),
        CRATE.replace("demo", "helper"),
    );
    write(&repository.join("src/lib.rs"), "\n");
    [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "x"]]
        .iter()
        .for_each(|args| {
            crate::support::git(&repository, args);
        });
    let manifest = format!(
        "{CRATE}[dependencies]\nhelper.git = 'file://{}'\n",
        repository.display()
    );
    catches(
        project,
        &[],
        &[("Cargo.toml", &manifest)],
        "outside the lesson's folder",
    );
}

#[test]
fn a_variable_from_the_authors_shell() {
    let mut project = plain();
    project.env("ONLY_HERE", "1");
    catches(project, &[], NEEDS_VARIABLE, "ONLY_HERE");
    let mut project = plain();
    project.env("RUSTFLAGS", "--cfg mine");
    catches(
        project,
        &[],
        &[(MAIN, "#[cfg(mine)]\nfn main() {}\n")],
        "E0601",
    );
}

#[test]
fn the_authors_cargo_configuration_gives_only_a_registry() {
    let manifest = format!("{CRATE}[dependencies]\ndep = \"1\"\n");
    let uses = |name| format!("fn main() {{ dep::{name}(); }}\n");
    let good = [("Cargo.toml", manifest.as_str()), (MAIN, &uses("answer"))];
    let mut project = plain();
    project.with_registry("[env]\nONLY_HERE = \"1\"\n");
    catches(project, &good, NEEDS_VARIABLE, "ONLY_HERE");

    let mut project = plain();
    project.with_registry("[patch.crates-io]\ndep.path = \"fork\"\n");
    write(
        &project.beside("fork/Cargo.toml"),
        CRATE.replace("demo", "dep").replace("0.1.0", "1.0.0"),
    );
    write(
        &project.beside("fork/src/lib.rs"),
        "pub fn answer() {}\npub fn forked() {}\n",
    );
    catches(
        project,
        &good,
        &[good[0], (MAIN, &uses("forked"))],
        "forked",
    );
}

#[test]
fn a_local_package_named_like_a_downloaded_one() {
    let mut project = plain();
    project.with_registry("");
    add(
        &mut project,
        "registry",
        &[(
            "Cargo.toml",
            &format!("{CRATE}[dependencies]\ndep = \"1\"\n"),
        )],
    );
    let own = CRATE.replace("demo", "dep");
    let module = [
        ("Cargo.toml", own.as_str()),
        (MAIN, "mod a;\nfn main() {}\n"),
        ("src/a.rs", "\n"),
    ];
    add(&mut project, "own", &module);
    add(
        &mut project,
        "broken",
        &[&module[..], &[("src/a/mod.rs", "\n")]].concat(),
    );
    assert_eq!(
        project.run(&["verify", "--json", "-j", "1"]).statuses(),
        ["passed", "passed", "failed"]
    );
}

#[test]
fn a_lock_that_does_not_fit_the_manifest() {
    let lock =
        |version| format!("version = 4\n\n[[package]]\nname = \"demo\"\nversion = \"{version}\"\n");
    catches(
        plain(),
        &[("Cargo.lock", &lock("0.1.0"))],
        &[("Cargo.lock", &lock("0.0.9"))],
        "--locked",
    );
}

#[test]
fn the_fast_path_agrees_with_the_archive_on_random_series() {
    // Each part in its good and its broken form. A stale build of the good one would hide most.
    let parts: [[State; 2]; 6] = [
        [
            &[("src/a.rs", "pub fn a() -> u8 { 1 }\n")],
            &[
                ("src/a.rs", "pub fn a() -> u8 { 1 }\n"),
                ("src/a/mod.rs", "\n"),
            ],
        ],
        [
            &[("src/lib.rs", "pub const N: u8 = 255 + 0;\n")],
            &[("src/lib.rs", "pub const N: u8 = 255 + 1;\n")],
        ],
        [
            &[(
                "build.rs",
                "fn main() { println!(\"cargo::rustc-env=MADE=1\") }\n",
            )],
            &[("build.rs", GOOD)],
        ],
        [&[("src/bin/extra.rs", GOOD)], &[("src/bin/extra.rs", "")]],
        [&[("data.txt", "yes\n")], &[("data.txt", "no!\n")]],
        [
            &[(
                "Cargo.toml",
                &*format!("{CRATE}[dependencies]\ndep = \"1\"\n").leak(),
            )],
            &[],
        ],
    ];
    let main = "mod a;\nfn main() { a::a(); dep::answer(); env!(\"MADE\"); }\n#[test]\nfn t() {\n    \
                assert_eq!(include_str!(\"../data.txt\"), \"yes\\n\");\n    \
                std::process::Command::new(\"target/debug/extra\").status().unwrap();\n}\n";
    for seed in cases(1) {
        let mut rng = Rng::with_seed(seed);
        let mut project = plain();
        project.with_registry("");
        let mut expected = Vec::new();
        for number in 0..8 {
            let broken = rng.usize(..parts.len() * 2);
            let files = parts
                .iter()
                .enumerate()
                .flat_map(|(index, part)| part[usize::from(index == broken)]);
            add(
                &mut project,
                &format!("step-{number}"),
                &files.copied().chain([(MAIN, main)]).collect::<Vec<_>>(),
            );
            expected.push(if broken < parts.len() {
                "failed"
            } else {
                "passed"
            });
        }
        let lanes = rng.usize(1..4).to_string();
        assert_eq!(
            project.run(&["verify", "--json", "-j", &lanes]).statuses(),
            expected,
            "seed {seed}"
        );
        project.run(PREVIEW).ok();
        assert_eq!(
            project
                .run(&["verify", "--json", "--archive", "dist/demo.zip"])
                .statuses(),
            expected,
            "seed {seed}"
        );
    }
}

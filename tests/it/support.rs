//! A course in a temporary folder, and the binary to run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
use walkdir::WalkDir;

pub const MANIFEST: &str = "format = 1\nname = \"demo\"\ntitle = \"Demo\"\n";
pub const CRATE: &str =
    "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[workspace]\n";

/// Bytes and exec bit by `/`-separated path.
pub type Files = BTreeMap<String, (Vec<u8>, bool)>;

/// `course/` and `cache/`, and a git repository `states/` in which patches are made.
pub struct Project {
    dir: TempDir,
    lessons: usize,
    env: Vec<(String, String)>,
    temporary: Option<TempDir>,
}

impl Project {
    /// With no course.toml.
    pub fn empty() -> Self {
        let project = Self {
            dir: TempDir::new().unwrap(),
            lessons: 0,
            env: Vec::new(),
            temporary: None,
        };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    /// `extra` goes at the end of course.toml.
    pub fn new(extra: &str) -> Self {
        let project = Self::empty();
        project.write("course.toml", format!("{MANIFEST}{extra}"));
        project
    }

    /// A path in the course.
    pub fn path(&self, path: &str) -> PathBuf {
        self.beside("course").join(path)
    }

    /// A path outside the course.
    pub fn beside(&self, path: &str) -> PathBuf {
        dunce::canonicalize(self.dir.path()).unwrap().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        write(&self.path(path), content);
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn env(&mut self, name: &str, value: impl AsRef<Path>) -> &mut Self {
        self.env
            .push((name.to_owned(), value.as_ref().display().to_string()));
        self
    }

    /// Adds a lesson that writes these files.
    pub fn lesson(&mut self, slug: &str, files: &[(&str, &str)]) -> &mut Self {
        self.lesson_with(slug, |state| {
            files
                .iter()
                .for_each(|(path, content)| write(&state.join(path), content))
        })
    }

    /// Adds a lesson whose patch is git's account of what `change` does to the last state.
    pub fn lesson_with(&mut self, slug: &str, change: impl FnOnce(&Path)) -> &mut Self {
        let states = self.beside("states");
        if !states.exists() {
            fs::create_dir(&states).unwrap();
            git(&states, &["init", "-q"]);
        }
        change(&states);
        git(&states, &["add", "-Af"]);
        let patch = git(&states, &["diff", "--cached", "--binary"]);
        git(&states, &["commit", "-q", "--allow-empty", "-m", slug]);
        self.patch(slug, patch)
    }

    /// Adds a lesson with exactly this patch.
    pub fn patch(&mut self, slug: &str, patch: impl AsRef<[u8]>) -> &mut Self {
        self.lessons += 1;
        self.write(
            &format!("lessons/{:02}-{slug}/changes.patch", self.lessons),
            patch,
        );
        self
    }

    /// Writes a file into the folder of the lesson added last.
    pub fn with(&mut self, name: &str, content: impl AsRef<[u8]>) -> &mut Self {
        let prefix = format!("{:02}-", self.lessons);
        let mut folders = fs::read_dir(self.path("lessons")).unwrap().flatten();
        let folder = folders.find(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        write(&folder.unwrap().path().join(name), content);
        self
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lessonsmith"));
        command
            .args(args)
            .current_dir(self.path(""))
            .env_remove("CLICOLOR_FORCE");
        command
            .env("LESSONSMITH_CACHE_DIR", self.beside("cache"))
            .envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }
}

#[derive(Debug)]
#[must_use = "assert how it ended"]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(&self) -> &Self {
        self.exits(0)
    }

    /// Exit code 2, with each of `parts` on stderr.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) -> &Self {
        assert_has(&self.exits(2).stderr, parts);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON:\n{}\n{}", self.stdout, self.stderr))
    }

    /// Each lesson's status, from `verify --json`.
    pub fn statuses(&self) -> Vec<String> {
        let json = self.json();
        json["lessons"]
            .as_array()
            .unwrap()
            .iter()
            .map(|lesson| lesson["status"].as_str().unwrap().to_owned())
            .collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Does nothing where there is no exec bit.
pub fn set_executable(path: &Path, executable: bool) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(
            path,
            fs::Permissions::from_mode(if executable { 0o755 } else { 0o644 }),
        )
        .unwrap();
    }
    let _ = (path, executable);
}

/// Every file below `root`, but for `.git`.
pub fn snapshot(root: &Path) -> Files {
    let entries = WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = entries
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let path = entry
            .path()
            .strip_prefix(root)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/");
        let executable = lessonsmith::platform::is_executable(&fs::metadata(entry.path()).unwrap());
        (
            path,
            (fs::read(entry.path()).unwrap(), executable.unwrap_or(false)),
        )
    };
    files.map(read).collect()
}

/// Runs git with no one's configuration, and returns its stdout.
#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> Vec<u8> {
    let output = git_command(folder, args).output().unwrap();
    assert!(
        output.status.success(),
        "git {args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

pub fn git_command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ])
        .args(args)
        .current_dir(folder);
    command
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", folder.join(".git/no-config"));
    command
}

impl Project {
    /// Builds without checks or reader, and returns what lesson `number` holds beside its pages.
    #[track_caller]
    pub fn state(&self, number: usize) -> Files {
        self.run(PREVIEW).ok();
        let mut files = snapshot(&self.path(&format!("dist/lesson-{number:02}")));
        files.retain(|path, _| !["README.md", "DELIVERY.md", "SHA256SUMS"].contains(&&**path));
        files
    }

    /// Asserts that a build is refused with each of `parts`, and writes nothing.
    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) {
        let before = snapshot(&self.path(""));
        self.run(&["build"]).refused(parts);
        assert_eq!(snapshot(&self.path("")), before);
    }

    /// Gives it a temporary folder that is not below its other folders, and goes when they do.
    pub fn with_own_temp(mut self) -> Self {
        let folder = self
            .temporary
            .insert(TempDir::new().unwrap())
            .path()
            .to_owned();
        self.env("TMPDIR", folder);
        self
    }

    /// Gives cargo a home of its own, in which crates.io is a folder with one crate, `dep`.
    /// Its build script adds a line to the file that is returned.
    pub fn with_registry(&mut self, config: &str) -> PathBuf {
        let (dep, log) = (self.beside("vendor/dep"), self.beside("dep.log"));
        write(
            &dep.join("Cargo.toml"),
            "[package]\nname = \"dep\"\nversion = \"1.0.0\"\nedition = \"2024\"\n",
        );
        write(&dep.join(".cargo-checksum.json"), "{\"files\": {}}");
        write(
            &dep.join("src/lib.rs"),
            "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n",
        );
        let script = format!(
            r#"use std::io::Write;
            fn main() {{
                std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "pub fn answer() -> u8 {{ 42 }}").unwrap();
                writeln!(std::fs::File::options().append(true).create(true).open({log:?}).unwrap(), "built").unwrap();
            }}"#
        );
        write(&dep.join("build.rs"), script);
        let sources = "[source.crates-io]\nreplace-with = \"folder\"\n[source.folder]\ndirectory = \"vendor\"\n";
        write(
            &self.beside("cargo-home/config.toml"),
            format!("{sources}{config}"),
        );
        let home = self.beside("cargo-home");
        self.env("CARGO_HOME", home);
        log
    }
}

/// The quickest build.
pub const PREVIEW: &[&str] = &["build", "--no-verify", "--no-reader"];

/// A course whose lesson `start` has the file `a.txt`. `extra` goes at the end of course.toml.
pub fn one_lesson(extra: &str) -> Project {
    let mut project = Project::new(extra);
    project.lesson("start", &[("a.txt", "a\n")]);
    project
}

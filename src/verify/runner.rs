//! Runs one folder's checks and judges them.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use super::environment::Environment;
use super::{Event, Events};
use crate::assemble::Unit;
use crate::cache::Cache;
use crate::cargo::config::LessonConfig;
use crate::cargo::packages;
use crate::cargo::{self, Invocation, audit, target};
use crate::check::{Check, Outcome, Report, Status};
use crate::diagnostic::{Cannot, Error, Result};
use crate::disk;
use crate::process::{self, Finished};

pub struct Runner<'a> {
    pub cache: &'a Cache,
    pub environment: &'a Environment,
    pub events: Events<'a>,
}

/// Where and how a folder is checked.
pub struct Site<'a> {
    /// Neither exists yet.
    pub folder: &'a Path,
    pub temporary: &'a Path,
    /// Variables that change how quick a build is, and leave its verdict as it is.
    pub tuning: &'a [(&'a str, &'a str)],
    /// Whether other lessons are being checked at the same time.
    pub shared: bool,
    pub on_step: &'a mut dyn FnMut(Step) -> Result<()>,
}

pub enum Step {
    /// A command that makes a target folder is next.
    Building,
    /// The tests are compiled, and about to run.
    Compiled,
}

impl Runner<'_> {
    pub fn run(&self, unit: &Unit, toolchain: &[String], site: &mut Site) -> Result<Report> {
        let started = Instant::now();
        disk::write_tree(site.folder, &unit.files)?;
        fs::create_dir_all(site.temporary).cannot("create", site.temporary)?;
        let mut report = Report {
            toolchain: toolchain.to_vec(),
            ..Report::not_run(&unit.checks)
        };
        for (check, outcome) in unit
            .checks
            .iter()
            .zip(&mut report.outcomes)
            .filter(|(check, _)| check.skip.is_none())
        {
            (self.events)(Event::Started(unit, check));
            *outcome = self.check(unit, check, site)?;
            // After every check, because a later one may clean up.
            if outcome.status == Status::Passed
                && let Some(problem) = self.audit(unit, site.folder)
            {
                (outcome.status, outcome.problem) = (Status::Failed, Some(problem));
            }
            if outcome.status == Status::Failed || check.fails.is_some() {
                break;
            }
        }
        report.seconds = started.elapsed().as_secs_f64();
        Ok(report)
    }

    fn check(&self, unit: &Unit, check: &Check, site: &mut Site) -> Result<Outcome> {
        let words = check.words();
        let invocation = Invocation::parse(&words);
        if invocation.as_ref().is_some_and(Invocation::builds) {
            (site.on_step)(Step::Building)?;
        }
        let mut time = Duration::from_secs(check.timeout);
        // Two lessons' tests may want one port, and one could pass by reaching the other's server.
        let alone = !check
            .parallel
            .unwrap_or(invocation.as_ref().is_some_and(Invocation::only_compiles));
        if let Some(test) = invocation
            .filter(|invocation| site.shared && invocation.is_test() && !invocation.only_compiles())
        {
            // Other lanes need not wait for this part. A failure here shows again in the real command.
            let started = Instant::now();
            let _ = self.execute(&test.with_flag("--no-run"), unit, check, site, time);
            time = time.saturating_sub(started.elapsed());
            (site.on_step)(Step::Compiled)?;
        }
        let _turn = alone.then(|| self.cache.exclusive_lock()).transpose()?;
        match self.execute(&words, unit, check, site, time) {
            Ok(finished) => Ok(self.judge(check, &finished, site)),
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(Error::new("interrupted")),
            Err(error) => Ok(Outcome::failed(format!(
                "could not start `{}`: {error}",
                words.first().map_or("", |word| word)
            ))),
        }
    }

    fn execute(
        &self,
        words: &[String],
        unit: &Unit,
        check: &Check,
        site: &Site,
        time: Duration,
    ) -> io::Result<Finished> {
        let mut command = self.environment.command(words, site.folder, &unit.files);
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, site.temporary)));
        command.envs(site.tuning.iter().copied());
        if LessonConfig::of(&unit.files).builds_elsewhere() {
            let target = site.folder.join(target::FOLDER);
            command
                .env("CARGO_TARGET_DIR", &target)
                .env("CARGO_BUILD_BUILD_DIR", &target);
        }
        command.envs(&check.env);
        let stdin = check.stdin.as_ref().map(|path| {
            unit.files
                .get(path)
                .ok_or(io::Error::other(format!("{path} is missing")))
        });
        let watch = |line: &str| {
            if let Some(activity) = cargo::output::activity(line) {
                (self.events)(Event::Working(unit, &activity));
            }
        };
        process::run_watched(
            command,
            stdin.transpose()?.map(|file| file.blob.clone()),
            time,
            &watch,
        )
    }

    fn judge(&self, check: &Check, finished: &Finished, site: &Site) -> Outcome {
        let printed =
            |text: &String| finished.stdout.contains(text) || finished.stderr.contains(text);
        let problem = match (finished.status, &check.fails) {
            (None, _) => Some(format!("timed out after {} s", check.timeout)),
            (Some(status), None) if status.success() => None,
            (Some(status), None) => Some(
                status
                    .code()
                    .map_or(format!("was ended ({status})"), |code| {
                        format!("exited with code {code}")
                    }),
            ),
            (Some(status), Some(_)) if status.success() => {
                Some("succeeded, but it must fail".to_owned())
            }
            (Some(_), Some(text)) if printed(text) => None,
            (Some(_), Some(text)) => Some(format!("failed without printing `{text}`")),
        };
        Outcome {
            status: if problem.is_some() {
                Status::Failed
            } else {
                Status::Passed
            },
            exit_code: finished.status.and_then(|status| status.code()),
            output: self.without_paths(
                cargo::output::merge(&finished.stdout, &finished.stderr),
                site,
            ),
            problem,
        }
    }

    fn without_paths(&self, mut output: String, site: &Site) -> String {
        let home = env::home_dir()
            .filter(|home| home.parent().is_some())
            .map(|home| home.join(""));
        let places = [
            (Some(site.folder), "/path/to/lesson"),
            (site.folder.parent(), "/path/to"),
            (Some(site.temporary), "/tmp"),
            (site.folder.file_name().map(Path::new), "lesson"),
            (Some(&self.environment.cargo_home.path), "~/.cargo"),
            (home.as_deref(), "~/"),
        ];
        for (path, shown) in places
            .into_iter()
            .filter_map(|(path, shown)| Some((path?, shown)))
        {
            output = output.replace(&*path.to_string_lossy(), shown);
        }
        output
    }

    fn audit(&self, unit: &Unit, folder: &Path) -> Option<String> {
        const WHY: &str = "outside the lesson's folder, where a learner will not have it";
        if let Some(file) = audit::outside_file(folder, &self.environment.cargo_home.sources) {
            return Some(format!(
                "used {}, which is {WHY}",
                file.strip_prefix(folder).unwrap_or(&file).display()
            ));
        }
        let (built, lock) = (
            folder.join(target::FOLDER).exists(),
            packages::locked_in(folder),
        );
        let package =
            audit::outside_package(&lock, &packages::local(&unit.files)).filter(|_| built)?;
        Some(format!(
            "depends on the package `{package}`, which is {WHY}"
        ))
    }
}

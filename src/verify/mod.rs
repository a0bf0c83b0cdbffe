//! Runs checks so that a lesson marked `passed` builds for someone who has only its folder.

mod archive;
mod environment;
mod identity;
mod lane;
mod queue;
mod runner;
mod schedule;

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub use archive::{Shipped, open_archive, verify_alone};

use crate::assemble::{Assembled, Unit};
use crate::cache::{Cache, Shelf};
use crate::cargo::packages;
use crate::check::{Check, Report, Verdict};
use crate::diagnostic::Result;
use crate::receipt;
use environment::Environment;
use identity::Identity;

pub enum Event<'a> {
    /// How many folders have to be checked, and how many have a pass that still holds.
    Planned {
        to_check: usize,
        reused: usize,
    },
    Started(&'a Unit, &'a Check),
    /// What cargo is doing in a check that takes a while.
    Working(&'a Unit, &'a str),
    Finished(&'a Unit, &'a Report),
}

pub type Events<'a> = &'a (dyn Fn(Event) + Sync);

/// What is known of some lessons before anything runs.
pub struct Plan<'a> {
    lessons: Vec<&'a Assembled>,
    jobs: Vec<Job<'a>>,
    cache: Cache,
    environment: Environment,
}

struct Job<'a> {
    unit: &'a Unit,
    identity: Identity,
    /// `None` until it has been checked.
    report: Option<Report>,
}

impl<'a> Plan<'a> {
    /// Finds the toolchains and the receipts. Runs nothing of the course.
    pub fn new(lessons: Vec<&'a Assembled>, pass_env: &[String]) -> Result<Self> {
        let cache = Cache::open()?;
        let environment = Environment::capture(&cache, pass_env)?;
        let units: Vec<&Unit> = lessons.iter().flat_map(|lesson| lesson.units()).collect();
        let identities = identity::of_all(&units, &environment)?;
        let job = |(unit, identity): (&'a Unit, Identity)| {
            let report = match identity.receipt {
                _ if unit.checks.iter().all(|check| check.skip.is_some()) => {
                    Some(Report::not_run(&unit.checks))
                }
                Some(key) => cache.get(Shelf::Receipts, key).and_then(|stored| {
                    receipt::redeem(key, &stored, now(), packages::is_unlocked(&unit.files))
                }),
                None => None,
            };
            Job {
                unit,
                identity,
                report,
            }
        };
        let jobs = units.into_iter().zip(identities).map(job).collect();
        Ok(Self {
            lessons,
            jobs,
            cache,
            environment,
        })
    }

    pub fn is_settled(&self) -> bool {
        self.jobs.iter().all(|job| job.report.is_some())
    }

    /// One for each lesson. What has not been checked is `not_run`.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let reports = self.jobs.iter().map(|job| {
            job.report
                .clone()
                .unwrap_or_else(|| Report::not_run(&job.unit.checks))
        });
        verdicts(&self.lessons, reports)
    }

    /// Checks whatever has no receipt, in up to `lanes` folders at once.
    /// Runs of one `course` get the same folders, with the dependencies that were built there.
    pub fn run(&mut self, course: &Path, lanes: usize, events: Events) -> Result<()> {
        let pending: Vec<&Job> = self
            .jobs
            .iter()
            .filter(|job| job.report.is_none())
            .collect();
        let reused = self
            .jobs
            .iter()
            .flat_map(|job| &job.report)
            .filter(|report| report.cached)
            .count();
        events(Event::Planned {
            to_check: pending.len(),
            reused,
        });
        if pending.is_empty() {
            return Ok(());
        }
        let keep = |job: &Job, report: &Report| {
            events(Event::Finished(job.unit, report));
            let issued = job
                .identity
                .receipt
                .and_then(|key| Some((key, receipt::issue(key, report, now())?)));
            issued.map_or(Ok(()), |(key, receipt)| {
                self.cache.put(Shelf::Receipts, key, &receipt)
            })
        };
        let runner = runner::Runner {
            cache: &self.cache,
            environment: &self.environment,
            events,
        };
        let mut reports = schedule::run(&runner, &pending, course, lanes, &keep)?.into_iter();
        for job in self.jobs.iter_mut().filter(|job| job.report.is_none()) {
            job.report = reports.next();
        }
        self.cache.shrink_to(self.cache.limit).map(drop)
    }
}

/// The verdicts on lessons that nothing has checked.
pub fn unchecked(lessons: &[Assembled]) -> Vec<Verdict> {
    let reports = lessons
        .iter()
        .flat_map(Assembled::units)
        .map(|unit| Report::not_run(&unit.checks));
    verdicts(&lessons.iter().collect::<Vec<_>>(), reports)
}

/// Sorts one report for each unit back into lessons.
fn verdicts(lessons: &[&Assembled], mut reports: impl Iterator<Item = Report>) -> Vec<Verdict> {
    let mut next = || reports.next().expect("every unit has a report");
    lessons
        .iter()
        .map(|lesson| Verdict {
            lesson: next(),
            exercise: lesson.exercise.as_ref().map(|_| next()),
        })
        .collect()
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |time| time.as_secs())
}

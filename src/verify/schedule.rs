//! Spreads lessons over lanes.
//!
//! The lesson with the most dependencies goes first and alone, and the other lanes get a copy of
//! what it built, so each dependency is compiled once. Then every lane takes the lesson nearest to
//! its last, which is the one that rustc's incremental data fits best.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::Job;
use super::lane::Lane;
use super::runner::{Runner, Site};
use crate::cargo::{self, packages};
use crate::check::Report;
use crate::diagnostic::Result;

static NOTHING: BTreeSet<String> = BTreeSet::new();

type Keep<'a> = &'a (dyn Fn(&Job, &Report) -> Result<()> + Sync);

/// The reports, in the order of `jobs`. `keep` gets each as soon as it is made.
pub fn run(
    runner: &Runner,
    jobs: &[&Job],
    course: &Path,
    lanes: usize,
    keep: Keep,
) -> Result<Vec<Report>> {
    let needs: Vec<_> = jobs
        .iter()
        .map(|job| packages::needed(&job.unit.files))
        .collect();
    let claim = |_| Lane::claim(&runner.environment.scratch, course);
    let mut lanes = (0..lanes.clamp(1, jobs.len()))
        .map(claim)
        .collect::<Result<Vec<_>>>()?;
    runner.environment.start_wrapper();
    let shared = lanes.len() > 1;
    let waiting = Mutex::new((0..jobs.len()).collect::<BTreeSet<_>>());
    let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let check = |lane: &mut Lane, index: usize| {
        let checked = check(runner, lane, jobs[index], &needs[index], shared);
        let kept = checked.and_then(|report| keep(jobs[index], &report).map(|()| (index, report)));
        // An error here is the machine's, not a lesson's, so the other lanes stop too.
        kept.inspect_err(|_| waiting().clear())
    };

    let mut reports = Vec::new();
    let heaviest = (0..jobs.len())
        .max_by_key(|&index| needs[index].len())
        .unwrap_or(0);
    let is_ready = |lane: &Lane| lane.has(jobs[heaviest].identity.dependencies, &needs[heaviest]);
    if let [first, others @ ..] = &mut lanes[..]
        && !others.iter().all(is_ready)
    {
        if !is_ready(first) {
            waiting().remove(&heaviest);
            reports.push(check(first, heaviest)?);
        }
        others
            .iter_mut()
            .filter(|lane| !is_ready(lane))
            .try_for_each(|lane| lane.copy_from(first))?;
    }

    let last_lane = lanes.len() - 1;
    let work = |mut lane: Lane, number: usize| {
        // The first lane starts at the end, where it has just been, and the last at the front.
        let mut position = (jobs.len() - 1) * (last_lane - number) / last_lane.max(1);
        let mut reports = Vec::new();
        let next = |position| take_nearest(&mut waiting(), position);
        while let Some(index) = next(position) {
            position = index;
            reports.push(check(&mut lane, index)?);
        }
        Result::Ok(reports)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = lanes
            .into_iter()
            .zip(0..)
            .map(|(lane, number)| scope.spawn(move || work(lane, number)))
            .collect();
        workers.into_iter().try_for_each(|worker| {
            let done = worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            done.map(|done| reports.extend(done))
        })
    })?;
    reports.sort_by_key(|(index, _)| *index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

fn take_nearest(waiting: &mut BTreeSet<usize>, position: usize) -> Option<usize> {
    let neighbours = [
        waiting.range(position..).next(),
        waiting.range(..position).next_back(),
    ];
    let nearest = *neighbours
        .into_iter()
        .flatten()
        .min_by_key(|index| index.abs_diff(position))?;
    waiting.take(&nearest)
}

fn check(
    runner: &Runner,
    lane: &mut Lane,
    job: &Job,
    needed: &BTreeSet<String>,
    shared: bool,
) -> Result<Report> {
    let (folder, temporary) = lane.begin(job.identity.dependencies)?;
    let mut site = Site {
        folder: &folder,
        temporary: &temporary,
        tuning: cargo::shortcuts(&job.unit.files, &job.unit.checks),
        shared,
        before_build: &mut || lane.lend_target(),
    };
    let report = runner.run(job.unit, &job.identity.toolchain, &mut site);
    // Also after Ctrl-C, so that the dependencies built so far are kept.
    let built = report.as_ref().map_or(&NOTHING, |_| needed);
    lane.end(&packages::local(&job.unit.files), built)
        .and(report)
}

//! Checks lessons in several lanes at once.

use std::path::Path;
use std::thread;

use super::Job;
use super::lane::Lane;
use super::queue::{Queue, Task};
use super::runner::{Runner, Site, Step};
use crate::cargo::{self, packages};
use crate::check::Report;
use crate::diagnostic::Result;
use crate::tree::Hash;

type Keep<'a> = &'a (dyn Fn(&Job, &Report) -> Result<()> + Sync);

struct Schedule<'a> {
    runner: &'a Runner<'a>,
    jobs: &'a [&'a Job<'a>],
    queue: Queue,
    shared: bool,
    keep: Keep<'a>,
}

/// The reports, in the order of `jobs`. `keep` gets each as soon as it is made.
pub fn run(
    runner: &Runner,
    jobs: &[&Job],
    course: &Path,
    lanes: usize,
    keep: Keep,
) -> Result<Vec<Report>> {
    let set = |job: &&Job| {
        let needed = packages::needed(&job.unit.files);
        (!needed.is_empty()).then(|| Hash::of_value(&(job.identity.dependencies, needed)))
    };
    let claim = |_| Lane::claim(&runner.environment.scratch, course);
    let lanes = (0..lanes.clamp(1, jobs.len()))
        .map(claim)
        .collect::<Result<Vec<_>>>()?;
    runner.environment.start_wrapper();
    let last = lanes.len() - 1;
    let queue = Queue::new(jobs.iter().map(set).collect());
    let schedule = &Schedule {
        runner,
        jobs,
        queue,
        shared: last > 0,
        keep,
    };
    let mut reports = Vec::new();
    thread::scope(|scope| {
        let start = |(lane, number): (Lane, usize)| {
            // The first lane starts at the end, where the dependencies are most, and has first pick.
            let position = (jobs.len() - 1) * (last - number) / last.max(1);
            let first = (number == 0)
                .then(|| schedule.queue.take(&lane, position))
                .flatten();
            scope.spawn(move || schedule.work(lane, position, first))
        };
        let workers: Vec<_> = lanes.into_iter().zip(0..).map(start).collect();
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

impl Schedule<'_> {
    fn work(
        &self,
        mut lane: Lane,
        mut position: usize,
        mut first: Option<Task>,
    ) -> Result<Vec<(usize, Report)>> {
        let mut reports = Vec::new();
        while let Some(task) = first.take().or_else(|| self.queue.take(&lane, position)) {
            position = task.index;
            // An error here is the machine's, not a lesson's, so the other lanes stop too.
            let report = self
                .check(&mut lane, task)
                .inspect_err(|_| self.queue.close())?;
            reports.push((position, report));
        }
        Ok(reports)
    }

    fn check(&self, lane: &mut Lane, mut task: Task) -> Result<Report> {
        let job = self.jobs[task.index];
        let (files, set) = (&job.unit.files, self.queue.set(task.index));
        task.adopt
            .take()
            .map_or(Ok(()), |offer| lane.adopt(&offer))?;
        let (folder, temporary) = lane.begin(job.identity.dependencies, packages::local(files))?;
        let mut on_step = |step| match step {
            Step::Building => lane.lend_target(),
            Step::Compiled => task.builds.take().map_or(Ok(()), |set| {
                let offer = (self.shared && self.queue.wants(set))
                    .then(|| lane.offer(set, &self.runner.environment.scratch));
                self.queue.built(set, offer.transpose()?.flatten());
                Ok(())
            }),
        };
        let mut site = Site {
            folder: &folder,
            temporary: &temporary,
            tuning: cargo::shortcuts(files, &job.unit.checks),
            shared: self.shared,
            on_step: &mut on_step,
        };
        let report = self
            .runner
            .run(job.unit, &job.identity.toolchain, &mut site);
        let report = report.and_then(|report| on_step(Step::Compiled).map(|()| report));
        // Also after Ctrl-C, so that the dependencies built so far are kept.
        let report = lane.end(set.filter(|_| report.is_ok())).and(report)?;
        (self.keep)(job, &report).map(|()| report)
    }
}

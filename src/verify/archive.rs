//! The slow reference: each lesson of a built zip, unpacked alone and checked with nothing reused.

use std::path::Path;

use super::environment::Environment;
use super::lane::Empty;
use super::runner::{Runner, Site};
use super::{Event, Events, identity};
use crate::assemble::{Assembled, Unit};
use crate::cache::Cache;
use crate::check::{Report, Verdict};
use crate::course;
use crate::diagnostic::{Error, Result};
use crate::series::{self, Folder, Series};
use crate::tree::Tree;

pub struct Shipped {
    pub series: Series,
    pub lessons: Vec<Assembled>,
}

pub fn open_archive(zip: &Path) -> Result<Shipped> {
    let (series, files) = series::open_archive(zip)?;
    let lessons = series.lessons.iter().map(|entry| {
        let label = course::label(entry.number, &entry.slug);
        let exercise = entry
            .exercise
            .as_ref()
            .map(|folder| unit(&files, folder, format!("the exercise of {label}")));
        Ok(Assembled {
            exercise: exercise.transpose()?,
            lesson: unit(&files, &entry.delivered, label)?,
        })
    });
    let lessons = lessons
        .collect::<Result<_>>()
        .map_err(|error| error.within(zip.display()))?;
    Ok(Shipped { series, lessons })
}

fn unit(all: &Tree, listed: &Folder, label: String) -> Result<Unit> {
    let files = all.subtree(&listed.folder);
    let hash = |path: &str| files.get(path).map(|file| file.blob.hash());
    if let Some(path) = files
        .paths()
        .chain(listed.files.keys())
        .find(|path| hash(path) != listed.files.get(*path).copied())
    {
        return Err(Error::new(format!(
            "{}/{path} is not as {} lists it",
            listed.folder,
            series::FILE
        ))
        .help("the zip was changed after it was built; build it again"));
    }
    let checks = listed
        .checks
        .iter()
        .map(|entry| entry.check.clone())
        .collect();
    Ok(Unit {
        label,
        folder: listed.folder.clone(),
        files,
        checks,
    })
}

pub fn verify_alone(
    lessons: &[&Assembled],
    pass_env: &[String],
    events: Events,
) -> Result<Vec<Verdict>> {
    let cache = Cache::open()?;
    let environment = Environment::capture(&cache, pass_env)?;
    let runner = Runner {
        cache: &cache,
        environment: &environment,
        events,
    };
    let units: Vec<&Unit> = lessons.iter().flat_map(|lesson| lesson.units()).collect();
    events(Event::Planned {
        to_check: units.len(),
        reused: 0,
    });
    let check = |(unit, identity): (&&Unit, identity::Identity)| -> Result<Report> {
        let scratch = Empty::new(&environment.scratch)?;
        let mut site = Site {
            folder: &scratch.path().join("alone").join(unit.folder.name()),
            temporary: &scratch.path().join("tmp"),
            // Not even a compiler cache is reused.
            tuning: &[("RUSTC_WRAPPER", "")],
            shared: false,
            on_step: &mut |_| Ok(()),
        };
        let report = runner.run(unit, &identity.toolchain, &mut site)?;
        events(Event::Finished(unit, &report));
        Ok(report)
    };
    let reports = units
        .iter()
        .zip(identity::of_all(&units, &environment)?)
        .map(check)
        .collect::<Result<Vec<_>>>()?;
    Ok(super::verdicts(lessons, reports.into_iter()))
}

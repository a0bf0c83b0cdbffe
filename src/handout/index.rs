//! The two files that describe the whole series: one for people and one for programs.

use super::{Delivered, Handout, Material, README};
use crate::assemble::Unit;
use crate::check::Report;
use crate::diagnostic::Result;
use crate::series::{self, CheckEntry, Entry, Folder, Series};
use crate::tree::{File, RelPath};

pub fn files(material: &Material, lessons: &[Delivered]) -> Result<[(RelPath, File); 2]> {
    let manifest = &material.assembler.course.manifest;
    let context = material
        .assembler
        .course_context()
        .with("lessons", &material.views);
    let page = material.assembler.templates.render("series.md", &context)?;
    let series = Series {
        format: series::FORMAT,
        name: manifest.name().to_owned(),
        title: manifest.title.clone(),
        pass_env: manifest.pass_env.clone(),
        lessons: lessons.iter().map(entry).collect(),
    };
    let mut json = serde_json::to_vec_pretty(&series).expect("plain data");
    json.push(b'\n');
    Ok([
        (RelPath::known(README), File::new(page)),
        (RelPath::known(series::FILE), File::new(json)),
    ])
}

fn entry(delivered: &Delivered) -> Entry {
    let Delivered {
        lesson,
        assembled,
        verdict,
        handout,
        exercise,
    } = delivered;
    let exercise = exercise
        .as_ref()
        .zip(assembled.exercise.as_ref())
        .zip(verdict.exercise.as_ref());
    Entry {
        number: lesson.number,
        slug: lesson.slug.clone(),
        title: lesson.title.clone(),
        summary: lesson.manifest.summary.clone(),
        capabilities: lesson.capabilities.clone(),
        delivered: folder(handout, &assembled.lesson, &verdict.lesson),
        exercise: exercise.map(|((handout, unit), report)| folder(handout, unit, report)),
    }
}

fn folder(handout: &Handout, unit: &Unit, report: &Report) -> Folder {
    let checks = unit.checks.iter().zip(&report.outcomes);
    Folder {
        folder: handout.folder.clone(),
        status: report.status(),
        toolchain: report.toolchain.clone(),
        checks: checks
            .map(|(check, outcome)| CheckEntry {
                check: check.clone(),
                status: outcome.status,
            })
            .collect(),
        generated: handout
            .files
            .paths()
            .filter(|path| !unit.files.contains(path))
            .cloned()
            .collect(),
        files: handout
            .files
            .iter()
            .map(|(path, file)| (path.clone(), file.blob.hash()))
            .collect(),
    }
}

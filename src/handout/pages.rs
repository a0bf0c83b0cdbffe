//! The values behind a lesson's README, its DELIVERY.md and its exercise's page.

use serde::Serialize;
use serde_json::json;

use super::narrator::Narrator;
use super::{Material, page_name};
use crate::assemble::{Assembled, LessonView, Unit};
use crate::cargo;
use crate::check::{Check, Report, Status, Verdict};
use crate::course::Lesson;
use crate::course::manifest::Capability;
use crate::diagnostic::Result;
use crate::template::Context;

#[derive(Serialize)]
pub struct View<'a> {
    #[serde(flatten)]
    lesson: LessonView<'a>,
    pub page: &'static str,
    status: Status,
    exercise: Option<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    folder: &'a str,
    page: &'static str,
}

impl<'a> View<'a> {
    pub fn new(lesson: &'a Lesson, assembled: &'a Assembled, verdict: &Verdict) -> Self {
        Self {
            lesson: lesson.into(),
            page: page_name(&assembled.lesson),
            status: verdict.status(),
            exercise: assembled.exercise.as_ref().map(|unit| Place {
                folder: &unit.folder,
                page: page_name(unit),
            }),
        }
    }
}

/// What every page of a lesson has.
fn context(material: &Material, lesson: &Lesson) -> Context {
    let index = lesson.number - 1;
    (material.assembler.course_context())
        .with("lesson", &material.views[index])
        .with(
            "previous",
            &index.checked_sub(1).map(|index| &material.views[index]),
        )
        .with("next", &material.views.get(index + 1))
}

pub fn readme(material: &Material, lesson: &Lesson) -> Result<String> {
    let index = lesson.number - 1;
    let context = context(material, lesson);
    let mut narrator = Narrator::new(material, lesson, &context);
    let text = narrator.tell()?;
    let changes = narrator.untold()?;
    let checks = &material.assembled[index].lesson.checks;
    // A later check that fails only shows an error message of a lesson that works.
    let running = checks
        .iter()
        .filter(|check| check.skip.is_none())
        .enumerate();
    let mut vital = running.filter(|(at, check)| {
        *at == 0 || [cargo::BUILD, cargo::TEST].contains(&check.name.as_str())
    });
    let failing = vital
        .find(|(_, check)| check.fails.is_some())
        .map(|(_, check)| check);
    let context = context
        .with("text", &text)
        .with("changes", &changes)
        .with("exercise", &material.views[index].exercise)
        .with("fails", &failing.map(Check::command_line));
    material.assembler.templates.render("README.md", &context)
}

pub fn delivery(material: &Material, lesson: &Lesson) -> Result<String> {
    let unit = &material.assembled[lesson.number - 1].lesson;
    let report = &material.verdicts[lesson.number - 1].lesson;
    // Both lists come from one table, so they cannot disagree.
    let capabilities = &material.assembler.course.manifest.capabilities;
    let texts = |has: bool, text: fn(&Capability) -> &Option<String>| -> Vec<&String> {
        let chosen = capabilities
            .iter()
            .filter(|capability| lesson.capabilities.contains(capability.id.get_ref()) == has);
        chosen.flat_map(text).collect()
    };
    let mut checks: Vec<_> = unit.checks.iter().zip(&report.outcomes).collect();
    checks.sort_by_key(|(check, _)| check.skip.is_some());
    let checks = checks.into_iter().map(|(check, outcome)| {
        json!({
            "name": check.name,
            "command": check.command_line(),
            "status": outcome.status,
            "fails": check.fails,
            "skip": check.skip,
        })
    });
    let context = context(material, lesson)
        .with("status", &report.status())
        .with("toolchain", &report.toolchain)
        .with("present", &texts(true, |capability| &capability.present))
        .with("absent", &texts(false, |capability| &capability.absent))
        .with("cautions", &texts(true, |capability| &capability.caution))
        .with("checks", &checks.collect::<Vec<_>>())
        .with("unlocked", &cargo::packages::is_unlocked(&unit.files));
    material.assembler.templates.render("DELIVERY.md", &context)
}

pub fn exercise(
    material: &Material,
    lesson: &Lesson,
    unit: &Unit,
    report: &Report,
) -> Result<String> {
    let output = report.outcomes.last().map_or("", |outcome| &outcome.output);
    let context = context(material, lesson);
    let templates = &material.assembler.templates;
    let task = lesson
        .task
        .as_ref()
        .map(|task| templates.render_prose(task, &context, &[], |_| Ok(String::new())));
    let context = context
        .with("task", task.transpose()?.unwrap_or_default().trim())
        .with("status", &report.status())
        .with("command", &unit.checks.last().map(Check::command_line))
        .with("failing", &cargo::output::failing_tests(output));
    templates.render("exercise.md", &context)
}

//! A lesson's checks: cargo's two, then the course's, then its own.

use crate::cargo;
use crate::check::Check;
use crate::course::checks::Declared;
use crate::course::{Course, Lesson};
use crate::diagnostic::{Error, Result};
use crate::text::Text;
use crate::tree::Tree;

pub fn resolve(
    course: &Course,
    lesson: &Lesson,
    files: &Tree,
    is_rust: bool,
) -> Result<Vec<Check>> {
    let mut checks = if is_rust {
        cargo::default_checks(files)
    } else {
        Vec::new()
    };
    let from_course = course
        .manifest
        .checks
        .iter()
        .map(|declared| (declared, &course.manifest_text));
    let from_lesson = lesson
        .manifest
        .checks
        .iter()
        .map(|declared| (declared, &lesson.manifest_text));
    let declarations: Vec<(&Declared, &Text)> = from_course.chain(from_lesson).collect();
    for (declared, _) in &declarations {
        let name = declared.name.get_ref();
        let index = checks
            .iter()
            .position(|check| check.name == *name)
            .unwrap_or_else(|| {
                checks.push(Check::new(name, ""));
                checks.len() - 1
            });
        declared.apply_to(&mut checks[index]);
    }
    // The course may adjust cargo's checks although its first lessons have no crate yet.
    let own = |check: &Check| {
        lesson
            .manifest
            .checks
            .iter()
            .any(|declared| *declared.name.get_ref() == check.name)
    };
    let is_cargos = |check: &Check| [cargo::BUILD, cargo::TEST].contains(&check.name.as_str());
    checks.retain(|check| !(check.run.is_empty() && is_cargos(check) && !own(check)));

    for (declared, text) in declarations.iter().rev() {
        let runs = |check: &&Check| check.name == *declared.name.get_ref() && check.skip.is_none();
        let Some(check) = checks.iter().find(runs) else {
            continue;
        };
        if check.run.is_empty() {
            let others = checks
                .iter()
                .filter(|other| !other.run.is_empty())
                .map(|other| &other.name);
            return Err(Error::new(format!("the check `{}` has no command", check.name))
                .at(text.span(declared.name.span()))
                .help("add `run = \"...\"`, or give the name of the check that this table changes")
                .suggest(&check.name, others));
        }
        if let Some(path) = check.stdin.as_ref().filter(|path| !files.contains(path))
            && let Some(stdin) = &declared.stdin
        {
            return Err(Error::new(format!(
                "the check `{}` reads {path}, which the lesson does not have",
                check.name
            ))
            .at(text.span(stdin.span()))
            .suggest(path, files.paths()));
        }
    }
    Ok(checks)
}

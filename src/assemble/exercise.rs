//! An exercise's starter: the lesson before, with this lesson's tests.

use super::{Assembler, Unit};
use crate::cargo;
use crate::check::Check;
use crate::course::Lesson;
use crate::diagnostic::{Error, Result};
use crate::tree::RelPath;

pub fn starter(assembler: &Assembler, lesson: &Lesson, solution: &Unit) -> Result<Option<Unit>> {
    let Some(paths) = &lesson.manifest.exercise else {
        return Ok(None);
    };
    let text = &lesson.manifest_text;
    let mut taken = vec![cargo::MANIFEST, cargo::LOCK];
    for written in paths {
        let path = &written.get_ref().0;
        if !solution.files.paths().any(|file| file.is_within(path)) {
            return Err(Error::new(format!(
                "the exercise takes {path}, which the lesson does not have"
            ))
            .at(text.span(written.span()))
            .suggest(path, lesson.source.paths()));
        }
        taken.push(path);
    }
    let is_taken = |path: &RelPath| taken.iter().any(|taken| path.is_within(taken));
    let mut source = assembler.course.source_before(lesson);
    source.retain(|path, _| !is_taken(path));
    let from_lesson = lesson.source.iter().filter(|(path, _)| is_taken(path));
    for (path, file) in from_lesson.chain(&lesson.stubs) {
        while let Some(old) = source.obstacle(path).cloned() {
            source.remove(&old);
        }
        source.insert(path.clone(), file.clone());
    }
    let Some(checks) = checks(&solution.checks) else {
        let error = Error::new("an exercise needs a check named `test` that the lesson passes");
        return Err(text
            .find("exercise")
            .into_iter()
            .fold(error, Error::at)
            .help("declare one, or take `exercise` out"));
    };
    Ok(Some(Unit {
        label: format!("the exercise of {}", lesson.label()),
        folder: RelPath::known("exercises").join(&lesson.folder),
        files: assembler.files(lesson, &source)?,
        checks,
    }))
}

/// The starter must build, tests too, and then fail its tests.
fn checks(solution: &[Check]) -> Option<Vec<Check>> {
    let passing = |name: &str| {
        let found = solution.iter().find(|check| check.name == name);
        found
            .filter(|check| check.skip.is_none() && check.fails.is_none())
            .cloned()
    };
    let test = passing(cargo::TEST)?;
    Some(cargo::failing_test_checks(&test).unwrap_or_else(|| {
        let failing = Check {
            fails: Some(String::new()),
            ..test
        };
        passing(cargo::BUILD).into_iter().chain([failing]).collect()
    }))
}

//! The build, start to end.

use std::path::{Path, PathBuf};

use crate::assemble::{Assembled, Assembler};
use crate::check::{Status, Verdict};
use crate::course::{Course, layout};
use crate::diagnostic::{Cannot, Error, Result};
use crate::publish::{self, Published};
use crate::verify::{self, Events, Plan};
use crate::{handout, tree::RelPath};

pub struct Options {
    pub out: PathBuf,
    /// How many lessons to check at once; `None` checks nothing.
    pub lanes: Option<usize>,
    pub force: bool,
}

pub struct Built {
    pub lessons: Vec<Assembled>,
    pub verdicts: Vec<Verdict>,
    /// `None` if a check failed, in which case nothing was written.
    pub published: Option<Published>,
}

pub fn build(course: &Course, options: &Options, events: Events) -> Result<Built> {
    check_destination(course, &options.out)?;
    let assembler = Assembler::new(course)?;
    let lessons = assembler.all()?;
    let verdicts = match options.lanes {
        None => verify::unchecked(&lessons),
        Some(lanes) => {
            let mut plan = Plan::new(lessons.iter().collect(), &course.manifest.pass_env)?;
            if !plan.is_settled() {
                // A slip in the text should not wait for the compiler.
                handout::render(&assembler, &lessons, &plan.verdicts())?;
            }
            plan.run(&course.root, lanes, events)?;
            plan.verdicts()
        }
    };
    let mut published = None;
    if verdicts
        .iter()
        .all(|verdict| verdict.status() != Status::Failed)
    {
        let delivery = handout::render(&assembler, &lessons, &verdicts)?;
        published = Some(publish::publish(
            &options.out,
            course.manifest.name(),
            &delivery.files,
            options.force,
        )?);
    }
    Ok(Built {
        lessons,
        verdicts,
        published,
    })
}

/// Output among the course's own files would be read back as part of the course.
fn check_destination(course: &Course, out: &Path) -> Result<()> {
    let out = std::path::absolute(out).cannot("find", out)?;
    let real = out.ancestors().find_map(|above| {
        Some(
            dunce::canonicalize(above)
                .ok()?
                .join(out.strip_prefix(above).ok()?),
        )
    });
    let real = real.unwrap_or(out);
    let own = [
        layout::LESSONS,
        layout::TEMPLATES,
        layout::WORK,
        layout::STATE,
    ]
    .map(RelPath::known);
    let mut inputs = own
        .iter()
        .chain(course.includes.iter().map(|include| &include.from));
    if course.root.starts_with(&real)
        || inputs.any(|input| real.starts_with(input.under(&course.root)))
    {
        return Err(
            Error::new(format!("{} holds the course's own files", real.display()))
                .help("give `--out` a folder of its own"),
        );
    }
    Ok(())
}

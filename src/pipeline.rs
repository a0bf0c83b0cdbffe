//! The build, start to end.

use std::path::{Path, PathBuf};

use crate::assemble::{Assembled, Assembler};
use crate::check::{Status, Verdict};
use crate::course::{Course, layout};
use crate::diagnostic::{Error, Result};
use crate::publish::{self, Published};
use crate::tree::{RelPath, Tree};
use crate::verify::{self, Events, Plan};
use crate::{disk, handout, reader};

pub struct Options {
    pub out: PathBuf,
    /// How many lessons to check at once; `None` checks nothing.
    pub lanes: Option<usize>,
    pub reader: bool,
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
                render(&assembler, &lessons, &plan.verdicts(), options.reader)?;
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
        let files = render(&assembler, &lessons, &verdicts, options.reader)?;
        published = Some(publish::publish(
            &options.out,
            course.manifest.name(),
            &files,
            options.force,
        )?);
    }
    Ok(Built {
        lessons,
        verdicts,
        published,
    })
}

/// What a build would write now, in memory. It runs no check: those without a receipt are `not_run`.
pub fn preview(course: &Course) -> Result<Tree> {
    let assembler = Assembler::new(course)?;
    let lessons = assembler.all()?;
    // Text can be written on a machine that has no toolchain, and so no receipts.
    let verdicts = Plan::new(lessons.iter().collect(), &course.manifest.pass_env)
        .map_or_else(|_| verify::unchecked(&lessons), |plan| plan.verdicts());
    render(&assembler, &lessons, &verdicts, true)
}

/// Everything that is delivered, by path in the output folder.
fn render(
    assembler: &Assembler,
    lessons: &[Assembled],
    verdicts: &[Verdict],
    with_reader: bool,
) -> Result<Tree> {
    let mut delivery = handout::render(assembler, lessons, verdicts)?;
    if with_reader {
        let site = reader::render(assembler, &delivery)?;
        delivery.files.extend(site);
    }
    Ok(delivery.files)
}

/// Output among the course's own files would be read back as part of the course.
fn check_destination(course: &Course, out: &Path) -> Result<()> {
    let real = disk::resolve(out)?;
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

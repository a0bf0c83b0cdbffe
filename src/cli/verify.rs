use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::report::{self, Row};
use super::{Exit, Place, progress, terminal};
use crate::assemble::{Assembled, Assembler};
use crate::check::{Status, Verdict};
use crate::diagnostic::Result;
use crate::verify::{self, Plan};
use crate::{course, disk};

/// Run the lessons' checks, and report every lesson that fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith verify
  lessonsmith verify 3 roles
  lessonsmith verify --shard 2/3 --junit report.xml
  lessonsmith verify --archive dist/my-course.zip")]
pub struct Args {
    /// Positions, slugs or names such as lesson-03 [default: all]
    #[arg(value_name = "LESSON")]
    lessons: Vec<String>,
    /// Check a built zip instead: each lesson unpacked alone, with nothing reused
    #[arg(long, value_name = "ZIP", conflicts_with = "jobs")]
    archive: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check only the Kth of N contiguous runs of lessons
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(clap::Args)]
pub struct Jobs {
    /// How many lessons to check at once [default: the number of cores, up to 4]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn count(&self) -> usize {
        // Cargo uses several cores itself, and each lane holds a copy of the dependencies.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.jobs.map_or(cores.min(4), NonZeroUsize::get)
    }
}

#[derive(Clone, Copy)]
struct Shard {
    number: u16,
    count: u16,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self {
                number: number.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/3")
    }
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        if let Some(zip) = &self.archive {
            let verify::Shipped { series, lessons } = verify::open_archive(zip)?;
            let names: Vec<_> = series
                .lessons
                .iter()
                .map(|lesson| (lesson.number, lesson.slug.as_str()))
                .collect();
            return self.check(&names, &lessons, |chosen, events| {
                verify::verify_alone(&chosen, &series.pass_env, events)
            });
        }
        let course = place.course_to_check()?;
        let names: Vec<_> = course
            .lessons
            .iter()
            .map(|lesson| (lesson.number, lesson.slug.as_str()))
            .collect();
        self.check(
            &names,
            &Assembler::new(&course)?.all()?,
            |chosen, events| {
                let mut plan = Plan::new(chosen, &course.manifest.pass_env)?;
                plan.run(&course.root, self.jobs.count(), events)?;
                Ok(plan.verdicts())
            },
        )
    }

    fn check(
        &self,
        names: &[(usize, &str)],
        lessons: &[Assembled],
        verify: impl FnOnce(Vec<&Assembled>, verify::Events) -> Result<Vec<Verdict>>,
    ) -> Result<Exit> {
        let chosen = self.choose(names)?;
        let verdicts = progress::showing(|events| {
            verify(
                chosen.iter().map(|&index| &lessons[index]).collect(),
                events,
            )
        })?;
        let row = |(&index, verdict): (&usize, _)| Row {
            number: names[index].0,
            slug: names[index].1,
            assembled: &lessons[index],
            verdict,
        };
        let rows: Vec<Row> = chosen.iter().zip(&verdicts).map(row).collect();
        report::failures(rows.iter().map(|row| (row.assembled, row.verdict)));
        if let Some(file) = &self.junit {
            disk::replace_file(file, report::junit(&rows)?.as_bytes())?;
        }
        if self.json {
            terminal::say(format_args!("{:#}", report::json(&rows)))?;
        } else {
            for row in &rows {
                let word = match row.verdict.status() {
                    Status::Passed => "passed",
                    Status::Failed => "failed",
                    Status::NotRun => "not_run",
                };
                terminal::say(format_args!(
                    "{}  {word:7}  {}",
                    row.assembled.lesson.folder, row.slug
                ))?;
            }
            terminal::say(report::summary(&verdicts))?;
        }
        let failed = verdicts
            .iter()
            .any(|verdict| verdict.status() == Status::Failed);
        Ok(if failed {
            Exit::NeedsAuthor
        } else {
            Exit::Done
        })
    }

    /// The indexes of the lessons to check, in order.
    fn choose(&self, names: &[(usize, &str)]) -> Result<Vec<usize>> {
        let named = self
            .lessons
            .iter()
            .map(|name| course::select(name, names.iter().copied()));
        let named = named.collect::<Result<BTreeSet<_>>>()?;
        let all: Vec<usize> = (0..names.len())
            .filter(|index| named.is_empty() || named.contains(index))
            .collect();
        let Shard { number, count } = self.shard.unwrap_or(Shard {
            number: 1,
            count: 1,
        });
        let edge = |number: u16| all.len() * usize::from(number) / usize::from(count);
        Ok(all[edge(number - 1)..edge(number)].to_vec())
    }
}

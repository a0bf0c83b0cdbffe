use super::{Exit, Place, terminal};
use crate::assemble::templates::BUILT_IN;
use crate::course::layout;
use crate::diagnostic::{Error, Result};
use crate::{disk, reader};

/// List the built-in templates, or copy some into the course to change or translate them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lessonsmith templates
  lessonsmith templates README.md DELIVERY.md
  lessonsmith templates reader/words.toml reader/custom.css
  lessonsmith templates --all")]
pub struct Args {
    /// The templates to copy into templates/; one that is there already is left alone
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Copy every one
    #[arg(long, conflicts_with = "names")]
    all: bool,
}

impl Args {
    pub fn run(self, place: &Place) -> Result<Exit> {
        let folder = place.root()?.join(layout::TEMPLATES);
        let built_in = [&BUILT_IN[..], &reader::BUILT_IN].concat();
        let known = || built_in.iter().map(|(name, _)| *name);
        if let Some(name) = self
            .names
            .iter()
            .find(|name| !known().any(|known| known == *name))
        {
            return Err(
                Error::new(format!("there is no built-in template `{name}`"))
                    .suggest(name, known()),
            );
        }
        for (name, content) in &built_in {
            let (path, wanted) = (
                folder.join(name),
                self.all || self.names.iter().any(|wanted| wanted == name),
            );
            let state = match (path.symlink_metadata().is_ok(), wanted) {
                (true, _) => "the course's own",
                (false, true) => {
                    disk::replace_file(&path, content.as_bytes()).map(|()| "copied")?
                }
                (false, false) => "built in",
            };
            if wanted || self.names.is_empty() {
                terminal::say(format_args!(
                    "{:32} {state}",
                    format!("{}/{name}", layout::TEMPLATES)
                ))?;
            }
        }
        Ok(Exit::Done)
    }
}

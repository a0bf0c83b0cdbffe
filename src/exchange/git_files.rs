//! The lines that a course needs in .gitignore and .gitattributes.

use crate::course::Course;
use crate::course::layout::{STATE, WORK};
use crate::diagnostic::Result;
use crate::transaction::Transaction;
use crate::tree::{File, RelPath, Tree};

/// Adds the two files to `before` as they are on disk, and to `after` with any missing lines.
pub fn tell_git(
    transaction: &Transaction,
    course: &Course,
    before: &mut Tree,
    after: &mut Tree,
) -> Result<()> {
    let exact = course.includes.iter().map(|include| {
        let rest = if course.files.contains(&include.from) {
            ""
        } else {
            "/**"
        };
        // A pattern cannot hold a space, and `[` would open a class.
        let from = include.from.replace('[', "[[]").replace(' ', "[[:space:]]");
        format!("/{from}{rest} -text")
    });
    let attributes = std::iter::once("*.patch -text -whitespace".to_owned()).chain(exact);
    let files = [
        (
            ".gitignore",
            "The lesson being edited, and what `undo` needs.",
            vec![format!("/{WORK}/"), format!("/{STATE}/")],
        ),
        (
            ".gitattributes",
            "Patches and included files are exact bytes: git must not convert them.",
            attributes.collect(),
        ),
    ];
    for (name, comment, mut lines) in files {
        let path = RelPath::known(name);
        let saved = transaction.read(&path)?;
        before.extend(saved.clone().map(|file| (path.clone(), file)));
        let mut content = saved
            .as_ref()
            .map_or(Vec::new(), |file| file.bytes().to_vec());
        let text = String::from_utf8_lossy(&content).into_owned();
        let bare = |line: &str| line.trim().trim_start_matches('/').to_owned();
        lines.retain(|line| !text.lines().any(|had| bare(had) == bare(line)));
        if !lines.is_empty() {
            content.extend((!text.is_empty() && !text.ends_with('\n')).then_some(b'\n'));
            content.extend(format!("# {comment}\n{}\n", lines.join("\n")).bytes());
        }
        let executable = saved.is_some_and(|file| file.executable);
        after.insert(
            path,
            File {
                executable,
                ..File::new(content)
            },
        );
    }
    Ok(())
}

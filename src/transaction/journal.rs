//! Makes a change on disk in steps that can be repeated after a kill.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pack::{self, Packed};
use super::{Difference, state};
use crate::course::layout::{COURSE, WORK};
use crate::diagnostic::{Cannot, Result};
use crate::tree::{File, RelPath, Tree};
use crate::{disk, platform};

const JOURNAL: &str = "journal";
const STAGE: &str = "stage";

#[derive(Serialize, Deserialize)]
pub struct Journal {
    /// Where anything unexpected is moved to.
    kept: RelPath,
    aside: Vec<RelPath>,
    /// The tool's own files to remove.
    dropped: Vec<RelPath>,
    #[serde(skip)]
    files: Difference,
    /// The tool's own files to write.
    #[serde(skip)]
    own: Tree,
}

impl Packed for Journal {
    fn trees(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.files.before, &mut self.files.after, &mut self.own]
    }
}

impl Journal {
    pub fn new(kept: RelPath, files: Difference, aside: Vec<RelPath>) -> Self {
        Self {
            kept,
            aside,
            dropped: Vec::new(),
            files,
            own: Tree::default(),
        }
    }

    pub fn include(&mut self, files: Difference, aside: Vec<RelPath>) {
        self.files.before.extend(files.before);
        self.files.after.extend(files.after);
        self.aside.extend(aside);
    }

    pub fn own(&mut self, copies: &Tree, state: Vec<(RelPath, Option<File>)>) {
        self.own.graft(&self.kept, copies);
        for (path, file) in state {
            match file {
                Some(file) => drop(self.own.insert(path, file)),
                None => self.dropped.push(path),
            }
        }
    }

    pub fn is_pending(root: &Path) -> bool {
        state(JOURNAL).under(root).exists()
    }

    pub fn commit(mut self, root: &Path) -> Result<Option<PathBuf>> {
        // A full disk shows here, while nothing has changed.
        let draft = state(STAGE).under(root).join(JOURNAL);
        let prepared = self.stage(root).and_then(|()| {
            let mut file = fs::File::create(&draft).cannot("write", &draft)?;
            (file
                .write_all(&pack::write(&mut self))
                .and_then(|()| file.sync_data()))
            .and_then(|()| fs::rename(&draft, state(JOURNAL).under(root)))
            .cannot("write", &draft)
        });
        if let Err(error) = prepared.and_then(|()| self.apply(root)) {
            let Difference { before, after } = self.files;
            let back = Self::new(
                self.kept,
                Difference {
                    before: after,
                    after: before,
                },
                Vec::new(),
            );
            let is_back =
                !Self::is_pending(root) || back.stage(root).and_then(|()| back.apply(root)).is_ok();
            if !is_back {
                return Err(error.help("put that right: the next command finishes the change"));
            }
            return Err(match back.close(root)? {
                Some(kept) => error.note(format!("some files were moved to {}", kept.display())),
                None => error.note("nothing was changed"),
            });
        }
        self.finish(root)
    }

    /// Finishes a killed change. Returns where files were kept, if it had to move any.
    pub fn recover(root: &Path) -> Result<Option<PathBuf>> {
        let name = state(JOURNAL);
        let Some(file) = read(&name.under(root))? else {
            return Ok(None);
        };
        let journal: Self = pack::read(&name, file.bytes())
            .map_err(|error| error.help("delete it, and check the course with `git status`"))?;
        let Difference { before, after } = &journal.files;
        // A new course.toml is written first. Without it there is no course yet, so none is made.
        if after.contains(COURSE) && !before.contains(COURSE) && !root.join(COURSE).exists() {
            return journal.close(root);
        }
        journal.stage(root)?;
        journal.apply(root)?;
        journal.finish(root)
    }

    fn written(&self) -> impl Iterator<Item = (usize, (&RelPath, &File))> {
        self.files.after.iter().chain(&self.own).enumerate()
    }

    fn stage(&self, root: &Path) -> Result<()> {
        let stage = state(STAGE).under(root);
        disk::remove(&stage)?;
        fs::create_dir(&stage).cannot("create", &stage)?;
        (self.written().par_bridge()).try_for_each(|(index, (_, file))| {
            disk::create_file(&stage.join(index.to_string()), file)
        })
    }

    fn apply(&self, root: &Path) -> Result<()> {
        let Difference { before, after } = &self.files;
        // Other commands find the course, and so this journal, by its course.toml. So that is the
        // first file to come and the last to go.
        let is_manifest = |path: &RelPath| path.as_str() == COURSE;
        self.write(root, is_manifest)?;
        self.remove(
            root,
            before
                .paths()
                .filter(|path| !after.contains(path) && !is_manifest(path)),
        )?;
        (self.aside.iter()).try_for_each(|path| self.set_aside(root, path))?;
        self.write(root, |path| !is_manifest(path))?;
        self.remove(
            root,
            before
                .paths()
                .filter(|path| !after.contains(path) && is_manifest(path)),
        )
    }

    fn remove<'a>(
        &self,
        root: &Path,
        paths: impl Iterator<Item = &'a RelPath> + Clone,
    ) -> Result<()> {
        let mut found = Vec::new();
        for path in paths.clone() {
            found.extend(self.clear_way(root, path)?.map(|_| path.under(root)));
        }
        overlapped(&found, |path| disk::remove(path))?;
        let mut emptied: BTreeSet<&str> = paths.flat_map(RelPath::folders).collect();
        emptied.retain(|folder| *folder != WORK && !self.files.after.has_folder(folder));
        for folder in emptied.iter().rev() {
            let _ = fs::remove_dir(root.join(folder));
        }
        Ok(())
    }

    fn write(&self, root: &Path, is_wanted: impl Fn(&RelPath) -> bool) -> Result<()> {
        let mut targets = Vec::new();
        for (index, (path, file)) in self
            .files
            .after
            .iter()
            .enumerate()
            .filter(|(_, (path, _))| is_wanted(path))
        {
            let target = path.under(root);
            match self.clear_way(root, path)? {
                Some(found) if found == *file => {}
                // The course may link to a file that it keeps elsewhere in its folder.
                Some(_) if target.is_symlink() => {
                    targets.push((index, dunce::canonicalize(&target).cannot("read", &target)?))
                }
                _ => targets.push((index, target)),
            }
        }
        overlapped(&targets, |(index, target)| install(root, *index, target))
    }

    /// Moves aside whatever is at `path` and is neither its old content nor its new.
    fn clear_way(&self, root: &Path, path: &RelPath) -> Result<Option<File>> {
        let Difference { before, after } = &self.files;
        let target = path.under(root);
        let is_known = |found: &File| {
            let is_same = |tree: &Tree| tree.get(path).is_some_and(|file| file.blob == found.blob);
            (is_same(before) || is_same(after)) && (before.contains(path) || !target.is_symlink())
        };
        if let Some(found) = read(&target)?.filter(is_known) {
            return Ok(Some(found));
        }
        if after.contains(path) {
            for folder in path.folders().filter(|folder| !root.join(folder).is_dir()) {
                self.set_aside(root, folder)?;
            }
        }
        // After a kill, a file that gave way to a folder has done so already.
        if !after.has_folder(path) || !target.is_dir() {
            self.set_aside(root, path)?;
        }
        Ok(None)
    }

    fn set_aside(&self, root: &Path, path: &str) -> Result<()> {
        let from = root.join(path);
        if from.symlink_metadata().is_err() {
            return Ok(());
        }
        let mut to = self.kept.under(root).join(path);
        while to.symlink_metadata().is_ok() {
            to.add_extension("more");
        }
        rename(&from, &to).cannot("move", &from)
    }

    fn finish(&self, root: &Path) -> Result<Option<PathBuf>> {
        for path in &self.dropped {
            disk::remove(&path.under(root))?;
        }
        for (index, (path, _)) in self.written().skip(self.files.after.len()) {
            install(root, index, &path.under(root))?;
        }
        self.close(root)
    }

    fn close(&self, root: &Path) -> Result<Option<PathBuf>> {
        disk::remove(&state(JOURNAL).under(root))?;
        disk::remove(&state(STAGE).under(root))?;
        Ok(Some(self.kept.under(root)).filter(|kept| kept.exists()))
    }
}

/// Freeing a file's blocks can wait on the disk, so this uses more threads than there are cores.
fn overlapped<T: Sync>(items: &[T], each: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    const THREADS: usize = 16;
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(THREADS).max(4));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().try_for_each(&each)))
            .collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("it does not panic"))
    })
}

fn install(root: &Path, index: usize, target: &Path) -> Result<()> {
    let staged = state(STAGE).under(root).join(index.to_string());
    rename(&staged, target).cannot("write", target)
}

fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::rename(from, to).or_else(|_| {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        fs::rename(from, to)
    })
}

/// `None` if there is no regular file at `path`.
pub fn read(path: &Path) -> Result<Option<File>> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => Ok(Some(File {
            executable: platform::is_executable(&found).unwrap_or(false),
            ..File::new(fs::read(path).cannot("read", path)?)
        })),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Err(error).cannot("read", path)
        }
        _ => Ok(None),
    }
}

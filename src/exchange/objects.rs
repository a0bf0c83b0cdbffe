//! Reads raw objects from one `git cat-file`. A checkout or `git archive` would convert line
//! endings and run filters.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::rc::Rc;

use super::{Excluded, git};
use crate::diagnostic::{Error, Result};
use crate::tree::{Blob, File, RelPath, Tree};
use crate::{cargo, limits};

const FOLDER: u32 = 0o040000;
const LINK: u32 = 0o120000;
const SUBMODULE: u32 = 0o160000;
/// Links that may lead to one another.
const HOPS: usize = 16;
const EXCLUDE: &str = "`--exclude PATTERN` leaves it out";

#[derive(Clone)]
struct Entry {
    mode: u32,
    name: Vec<u8>,
    id: String,
}

pub struct Objects<'a> {
    git: Child,
    pipes: (ChildStdin, BufReader<ChildStdout>),
    excluded: &'a Excluded,
    blobs: HashMap<String, Blob>,
    folders: HashMap<String, Rc<[Entry]>>,
    held: u64,
    /// The top folder of the commit being read.
    top: String,
    pub skipped: BTreeSet<String>,
}

impl<'a> Objects<'a> {
    pub fn open(repository: &Path, excluded: &'a Excluded) -> Result<Self> {
        let mut command = git::command(repository, &["cat-file", "--batch"]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut git = command.spawn().map_err(git::cannot_start)?;
        let (input, output) = git
            .stdin
            .take()
            .zip(git.stdout.take())
            .expect("both are piped");
        Ok(Self {
            git,
            pipes: (input, BufReader::new(output)),
            excluded,
            blobs: HashMap::new(),
            folders: HashMap::new(),
            held: 0,
            top: String::new(),
            skipped: BTreeSet::new(),
        })
    }

    /// The commit's subject, and its files below `prefix`.
    pub fn commit(&mut self, id: &str, prefix: &str) -> Result<(String, Tree)> {
        let raw = self.read(id, "the commit")?;
        let text = String::from_utf8_lossy(&raw);
        let header = |name| {
            text.lines()
                .take_while(|line| !line.is_empty())
                .find_map(|line| line.strip_prefix(name))
        };
        self.top = header("tree ").unwrap_or_default().to_owned();
        let encoding = header("encoding ")
            .and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
        let (text, ..) = encoding.unwrap_or(encoding_rs::UTF_8).decode(&raw);
        let subject = text
            .split_once("\n\n")
            .and_then(|(_, message)| message.trim().lines().next());
        let mut files = Tree::default();
        if let Some((place, top)) = self.find(Vec::new(), prefix.as_bytes(), 0)?
            && top.mode == FOLDER
        {
            self.gather(&top.id, &place, None, 0, &mut files)?;
        }
        Ok((subject.unwrap_or_default().trim().to_owned(), files))
    }

    /// Adds the folder `id`, which is at `place` in the commit, to `files` under the name `shown`.
    fn gather(
        &mut self,
        id: &str,
        place: &[Vec<u8>],
        shown: Option<&RelPath>,
        hops: usize,
        files: &mut Tree,
    ) -> Result<()> {
        let entries = self.folder(id, shown.map_or("the top folder", |path| path))?;
        let has = |name: &str| entries.iter().any(|entry| entry.name == name.as_bytes());
        for mut entry in entries.iter().cloned() {
            let path = match shown {
                Some(folder) => RelPath::from_bytes(&[folder.as_bytes(), &entry.name].join(&b'/')),
                None => RelPath::from_bytes(&entry.name),
            }?;
            let is_output = entry.mode == FOLDER && entry.name == b"target" && has(cargo::MANIFEST);
            if is_output
                || self
                    .excluded
                    .has(&*path, [FOLDER, SUBMODULE].contains(&entry.mode))
            {
                self.skipped.insert(path.to_string());
                continue;
            }
            let (mut real, hops) = (
                [place, &[entry.name.clone()]].concat(),
                hops + usize::from(entry.mode == LINK),
            );
            if entry.mode == LINK {
                let target = self.blob(&entry.id, &path)?;
                let found = self.find(place.to_vec(), target.bytes(), hops)?;
                (real, entry) = found
                    .filter(|(real, _)| !place.starts_with(real))
                    .ok_or_else(|| {
                        let target = String::from_utf8_lossy(target.bytes());
                        Error::new(format!(
                            "{path} is a symbolic link to {target}, which the commit does not hold"
                        ))
                        .help(EXCLUDE)
                    })?;
            }
            match entry.mode {
                FOLDER => self.gather(&entry.id, &real, Some(&path), hops, files)?,
                SUBMODULE => {
                    return Err(Error::new(format!(
                        "{path} is a submodule, whose files are in another repository"
                    ))
                    .help(format!(
                        "{EXCLUDE}, and `--include DIR` gives every lesson a copy of a checkout"
                    )));
                }
                mode => {
                    let (blob, executable) = (self.blob(&entry.id, &path)?, mode & 0o100 != 0);
                    files.insert(path, File { blob, executable });
                    limits::FILES.check(files.len() as u64, "the number of files in the lesson")?;
                }
            }
        }
        Ok(())
    }

    /// Follows `path` from the folder at `place`, through any links, without leaving the commit.
    fn find(
        &mut self,
        mut place: Vec<Vec<u8>>,
        path: &[u8],
        hops: usize,
    ) -> Result<Option<(Vec<Vec<u8>>, Entry)>> {
        if path.starts_with(b"/") || hops > HOPS {
            return Ok(None);
        }
        for part in path.split(|byte| *byte == b'/') {
            match part {
                b"" | b"." => {}
                b".." if place.pop().is_some() => {}
                name => place.push(name.to_vec()),
            }
        }
        let mut entry = Entry {
            mode: FOLDER,
            name: Vec::new(),
            id: self.top.clone(),
        };
        for (depth, name) in place.iter().enumerate() {
            let entries = (entry.mode == FOLDER)
                .then(|| self.folder(&entry.id, "a folder"))
                .transpose()?;
            let Some(next) =
                entries.and_then(|all| all.iter().find(|entry| entry.name == *name).cloned())
            else {
                return Ok(None);
            };
            if next.mode == LINK {
                let target = [self.blob(&next.id, "a link")?.bytes().to_vec()];
                let rest = [&target, &place[depth + 1..]].concat().join(&b'/');
                return self.find(place[..depth].to_vec(), &rest, hops + 1);
            }
            entry = next;
        }
        Ok(Some((place, entry)))
    }

    /// A tree object is a list of `MODE NAME\0ID`, with each id in raw bytes.
    fn folder(&mut self, id: &str, name: &str) -> Result<Rc<[Entry]>> {
        if let Some(entries) = self.folders.get(id) {
            return Ok(entries.clone());
        }
        let raw = self.read(id, name)?;
        let mut rest = &raw[..];
        let next = || {
            let head = rest.split_off(..memchr::memchr(0, rest)? + 1)?;
            let (mode, name) = head[..head.len() - 1].split_at(memchr::memchr(b' ', head)?);
            Some(Entry {
                mode: u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?,
                name: name[1..].to_vec(),
                id: base16ct::lower::encode_string(rest.split_off(..id.len() / 2)?),
            })
        };
        let entries: Rc<[Entry]> = std::iter::from_fn(next).collect();
        if !rest.is_empty() {
            return Err(Error::new(format!(
                "the git object {id}, for {name}, is damaged"
            )));
        }
        self.folders.insert(id.to_owned(), entries.clone());
        Ok(entries)
    }

    fn blob(&mut self, id: &str, name: &str) -> Result<Blob> {
        if let Some(blob) = self.blobs.get(id) {
            return Ok(blob.clone());
        }
        let blob = Blob::new(self.read(id, name).map_err(|error| error.help(EXCLUDE))?);
        self.blobs.insert(id.to_owned(), blob.clone());
        Ok(blob)
    }

    fn read(&mut self, id: &str, name: &str) -> Result<Vec<u8>> {
        let missing = || {
            Error::new(format!("the repository lacks the object {id}, for {name}"))
                .help("import from a full clone")
        };
        let (input, output) = &mut self.pipes;
        // The answer is `ID KIND SIZE`, the content and a newline; or `ID missing`.
        let mut header = String::new();
        (input
            .write_all(format!("{id}\n").as_bytes())
            .and_then(|()| output.read_line(&mut header)))
        .map_err(|_: io::Error| missing())?;
        let size: u64 = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or_else(missing)?;
        limits::FILE.check(size, format_args!("the size of {name}"))?;
        self.held += size;
        limits::CONTENT.check(self.held, "the distinct content of the lessons")?;
        let mut content = vec![0; size as usize + 1];
        output.read_exact(&mut content).map_err(|_| missing())?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}

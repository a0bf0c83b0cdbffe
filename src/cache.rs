//! The cache folder: receipts and other results, and the place for scratch builds.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use walkdir::WalkDir;

use crate::diagnostic::{Cannot, Error, Result};
use crate::tree::Hash;
use crate::{cargo, disk, platform};

const DIR_VARIABLE: &str = "LESSONSMITH_CACHE_DIR";
const LIMIT_VARIABLE: &str = "LESSONSMITH_CACHE_MIB";
const DEFAULT_MIB: u64 = 10 * 1024;
const LANES: &str = "lanes";
const CARGO_HOMES: &str = "cargo-homes";

/// Files that tools look for in the folders above them, beside cargo's.
const FOUND_UPWARD: [&str; 5] = [
    "course.toml",
    "node_modules",
    "package.json",
    "go.mod",
    "go.work",
];

/// A folder of results, one file for each key.
#[derive(Clone, Copy)]
pub enum Shelf {
    Receipts,
    Reader,
}

impl Shelf {
    const ALL: [Self; 2] = [Self::Receipts, Self::Reader];

    fn folder(self) -> &'static str {
        match self {
            Self::Receipts => "receipts",
            Self::Reader => "reader",
        }
    }
}

pub struct Cache {
    pub root: PathBuf,
    /// In bytes.
    pub limit: u64,
}

struct Item {
    path: PathBuf,
    size: u64,
    used: Option<SystemTime>,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let chosen = env::var_os(DIR_VARIABLE)
            .filter(|dir| !dir.is_empty())
            .map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("lessonsmith")));
        let hint = format!("set {DIR_VARIABLE} to a folder that you can write to");
        let root = root.ok_or_else(|| Error::new("there is no cache folder").help(&hint))?;
        let root = fs::create_dir_all(&root)
            .and_then(|()| dunce::canonicalize(&root))
            .cannot("create", &root);
        let mib = env::var(LIMIT_VARIABLE).map_or(Ok(DEFAULT_MIB), |text| text.trim().parse());
        let mib = mib.map_err(|_| {
            Error::new(format!("{LIMIT_VARIABLE} is not a number"))
                .help("give the size in MiB, such as 4096")
        })?;
        Ok(Self {
            root: root.map_err(|error| error.help(hint))?,
            limit: mib.saturating_mul(1 << 20),
        })
    }

    pub fn folder(&self, shelf: Shelf) -> PathBuf {
        self.root.join(shelf.folder())
    }

    fn path(&self, shelf: Shelf, key: Hash) -> PathBuf {
        self.folder(shelf).join(key.to_string())
    }

    /// The caller must expect damage.
    pub fn get(&self, shelf: Shelf, key: Hash) -> Option<Vec<u8>> {
        fs::read(self.path(shelf, key)).ok()
    }

    pub fn put(&self, shelf: Shelf, key: Hash, content: &[u8]) -> Result<()> {
        disk::replace_file(&self.path(shelf, key), content)
    }

    pub fn cargo_homes(&self) -> PathBuf {
        self.root.join(CARGO_HOMES)
    }

    /// Held by any check that cannot run beside another.
    pub fn exclusive_lock(&self) -> Result<fs::File> {
        disk::lock(&self.root.join("exclusive.lock"))
    }

    /// Where scratch folders may be, the cache itself first.
    fn scratch_candidates(&self) -> impl Iterator<Item = PathBuf> {
        let name = format!(
            "lessonsmith-{}",
            Hash::of(self.root.as_os_str().as_encoded_bytes()).short()
        );
        let temporary = [env::temp_dir()]
            .into_iter()
            .chain(platform::shared_temp_folders());
        let temporary = temporary
            .flat_map(dunce::canonicalize)
            .map(move |folder| folder.join(&name));
        [self.root.join(LANES)].into_iter().chain(temporary)
    }

    /// A folder for scratch builds with nothing above it that could help a lesson build.
    pub fn scratch(&self) -> Result<PathBuf> {
        let helps = |folder: &Path| {
            cargo::config::reaches_down(folder)
                || FOUND_UPWARD.iter().any(|name| folder.join(name).exists())
        };
        let usable = |folder: &PathBuf| {
            !folder.ancestors().any(helps) && platform::private_folder(folder, &self.root).is_ok()
        };
        self.scratch_candidates().find(usable).ok_or_else(|| {
            Error::new("both the cache and the temporary folder lie below a project or a cargo configuration, which lessons could come to rely on")
                .help(format!("set {DIR_VARIABLE} to a folder outside any project and outside your home folder"))
        })
    }

    /// The lock that the user of a scratch folder holds.
    pub fn lock_of(lane: &Path) -> PathBuf {
        lane.with_extension("lock")
    }

    /// Scratch folders, which are large and only save time, and then results; the oldest first.
    fn items(&self) -> Vec<Item> {
        let list = |folders: Vec<PathBuf>| {
            let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
            let mut items: Vec<Item> = (entries.filter(|entry| entry.path().extension().is_none()))
                .map(|entry| {
                    let files = WalkDir::new(entry.path())
                        .into_iter()
                        .flatten()
                        .flat_map(|file| file.metadata());
                    let used = entry.metadata().and_then(|found| found.modified()).ok();
                    Item {
                        path: entry.path(),
                        size: files.map(|file| file.len()).sum(),
                        used,
                    }
                })
                .collect();
            items.sort_by_key(|item| item.used);
            items
        };
        let is_ours = |folder: &PathBuf| {
            folder.exists() && platform::private_folder(folder, &self.root).is_ok()
        };
        let mut items = list(self.scratch_candidates().filter(is_ours).collect());
        items.extend(list(Shelf::ALL.map(|shelf| self.folder(shelf)).into()));
        items
    }

    pub fn size(&self) -> u64 {
        self.items().iter().map(|item| item.size).sum()
    }

    /// Removes what no run is using until at most `limit` bytes are left. Returns the bytes freed.
    pub fn shrink_to(&self, limit: u64) -> Result<u64> {
        let items = self.items();
        let (total, mut freed) = (items.iter().map(|item| item.size).sum::<u64>(), 0);
        for item in items {
            if total - freed <= limit && limit > 0 {
                break;
            }
            let lock = item
                .path
                .is_dir()
                .then(|| disk::try_lock(&Self::lock_of(&item.path)))
                .transpose()?;
            if !matches!(lock, Some(None)) {
                disk::remove(&item.path)?;
                freed += item.size;
            }
        }
        Ok(freed)
    }
}

//! What a check sees of the author's environment: only what a learner with a toolchain has too.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::cache::Cache;
use crate::cargo::config::Home;
use crate::cargo::toolchain;
use crate::diagnostic::Result;
use crate::process;
use crate::tree::{Hash, Tree};

/// Variables that choose tools, and so can change a build. `*` stands for anything.
const TOOLS: [&str; 16] = [
    "CC",
    "CXX",
    "AR",
    "RUSTC_WRAPPER",
    "CARGO_TARGET_*_LINKER",
    "PKG_CONFIG_PATH",
    "SDKROOT",
    "DEVELOPER_DIR",
    "MACOSX_DEPLOYMENT_TARGET",
    "LIBCLANG_PATH",
    "JAVA_HOME",
    "GOROOT",
    "PYENV_VERSION",
    "NIX_CFLAGS_COMPILE",
    "NIX_LDFLAGS",
    "NIX_*_WRAPPER_*",
];

/// Variables that say where things are and how to reach a registry.
const PLACES: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "XDG_*_HOME",
    "PYENV_ROOT",
    "RUSTUP_*",
    "SCCACHE_*",
    "ACTIONS_*_URL",
    "CARGO_BUILD_JOBS",
    "CARGO_REGISTRY_*",
    "CARGO_REGISTRIES_*",
    "CARGO_HTTP_*",
    "CARGO_NET_*",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSH_AUTH_SOCK",
    "SSL_CERT_*",
    "NIX_SSL_CERT_FILE",
    "GIT_SSL_CAINFO",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    // Windows
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "USERPROFILE",
    "USERNAME",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "PROGRAMFILES*",
    "PROCESSOR_ARCHITECTURE",
    "VCINSTALLDIR",
    "VSINSTALLDIR",
    "INCLUDE",
    "LIB",
];

/// The same for everyone, so that quoted output is too.
const FIXED: [(&str, &str); 4] = [
    ("TZ", "UTC"),
    ("LC_ALL", "C.UTF-8"),
    ("NO_COLOR", "1"),
    ("CARGO_TERM_COLOR", "never"),
];

pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    pub path: OsString,
    pub cargo_home: Home,
    /// Where scratch folders go.
    pub scratch: PathBuf,
    /// Covers all of this that can change a build, but for `path`.
    pub key: Hash,
}

fn matches(patterns: &[&str], name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    patterns.iter().any(|pattern| {
        let mut pieces = pattern.split('*');
        let rest = pieces.next().and_then(|first| name.strip_prefix(first));
        let last = pieces.next_back();
        let rest = pieces.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1));
        rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
    })
}

impl Environment {
    pub fn capture(cache: &Cache, pass_env: &[String]) -> Result<Self> {
        let cargo_home = Home::prepare(&cache.cargo_homes())?;
        let mut variables: BTreeMap<OsString, OsString> = FIXED
            .iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        let mut keyed = BTreeMap::new();
        for (name, value) in env::vars_os() {
            let text = name.to_string_lossy().into_owned();
            if matches(&TOOLS, &text) || pass_env.contains(&text) {
                keyed.insert(text, Hash::of(value.as_encoded_bytes()));
            } else if !matches(PLACES, &text) {
                continue;
            }
            variables.insert(name, value);
        }
        // A relative entry would mean another folder there, and rustup repeats its own.
        let mut folders: Vec<PathBuf> = Vec::new();
        for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
            if folder.is_absolute() && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        let path = env::join_paths(folders).unwrap_or_default();
        variables.insert("PATH".into(), path.clone());
        variables.insert("CARGO_HOME".into(), cargo_home.path.clone().into());
        Ok(Self {
            key: Hash::of_value(&(keyed, cargo_home.key)),
            scratch: cache.scratch()?,
            variables,
            path,
            cargo_home,
        })
    }

    pub fn get(&self, name: &str) -> Option<&OsString> {
        self.variables.get(&OsString::from(name))
    }

    /// A compiler cache starts its server on first use, and the server keeps that use's temporary
    /// folder. A lesson's is deleted after the lesson, so the first use is made here.
    pub fn start_wrapper(&self) {
        let wrapper = self
            .get("RUSTC_WRAPPER")
            .map(|wrapper| wrapper.to_string_lossy().into_owned());
        if let Some(wrapper) = wrapper.or(self.cargo_home.wrapper.clone()) {
            let words = [wrapper, "rustc".into(), "-vV".into()];
            let _ = process::run(
                self.command(&words, &self.scratch, &Tree::default()),
                None,
                Duration::from_secs(60),
            );
        }
    }

    /// `words` as a command in `folder`, which holds `files`.
    pub fn command(&self, words: &[String], folder: &Path, files: &Tree) -> Command {
        let program = words.first().map_or("", String::as_str);
        // Platforms disagree on what a relative program is relative to.
        let mut command = match program.contains('/') {
            true => Command::new(folder.join(program)),
            false => Command::new(program),
        };
        command
            .args(words.iter().skip(1))
            .current_dir(folder)
            .env_clear()
            .envs(&self.variables);
        command.env("GIT_CEILING_DIRECTORIES", &self.scratch);
        // `cargo run` sets this, and it would override the lesson's own choice.
        if !toolchain::pins(files).is_empty() {
            command.env_remove("RUSTUP_TOOLCHAIN");
        }
        command
    }
}

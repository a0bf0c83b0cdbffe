//! Everything that differs between Unix and Windows.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::fs::{self, Metadata, OpenOptions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::{Path, PathBuf};
    use std::process::{Child, Command, Stdio};

    use process_wrap::std::{CommandWrap, ProcessGroup};

    /// `None` where the file system has no exec bit, so that callers keep the one they know.
    pub fn is_executable(metadata: &Metadata) -> Option<bool> {
        Some(metadata.mode() & 0o100 != 0)
    }

    pub fn set_creation_mode(options: &mut OpenOptions, executable: bool) {
        options.mode(if executable { 0o755 } else { 0o644 });
    }

    /// Lets the owner empty a folder that a check made read-only.
    pub fn make_writable(folder: &Path) -> io::Result<()> {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
    }

    /// Makes a folder that only the owner of `mine` can enter, or finds one that is so.
    pub fn private_folder(folder: &Path, mine: &Path) -> io::Result<()> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        let found = fs::symlink_metadata(folder)?;
        if found.is_dir() && found.uid() == fs::metadata(mine)?.uid() {
            return make_writable(folder);
        }
        Err(io::Error::other("it belongs to someone else"))
    }

    /// Shares a file or folder with another place. Only saves work, so callers may ignore failure.
    pub fn link(original: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(original, link)
    }

    /// Temporary folders that are not below the home folder.
    pub fn shared_temp_folders() -> Vec<PathBuf> {
        vec!["/var/tmp".into(), "/tmp".into()]
    }

    /// Makes the command's descendants a group that can be ended as one.
    pub fn own_group(command: &mut CommandWrap) {
        command.wrap(ProcessGroup::leader());
    }

    /// Ends a group if this process is killed outright, when none of its own code can run.
    pub struct Watchdog(Child);

    impl Watchdog {
        pub fn guard(group: u32) -> Option<Self> {
            // `read` returns when the kernel closes our end of the pipe.
            let script = format!("read _; kill -s KILL -- -{group}");
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", &script]).process_group(0);
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            shell.spawn().ok().map(Self)
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::fs::{self, Metadata, OpenOptions};
    use std::io;
    use std::path::{Path, PathBuf};

    use process_wrap::std::{CommandWrap, JobObject};

    pub fn is_executable(_: &Metadata) -> Option<bool> {
        None
    }

    pub fn set_creation_mode(_: &mut OpenOptions, _: bool) {}

    pub fn make_writable(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn private_folder(folder: &Path, _: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    pub fn link(original: &Path, link: &Path) -> io::Result<()> {
        if original.is_dir() {
            std::os::windows::fs::symlink_dir(original, link)
        } else {
            fs::hard_link(original, link)
        }
    }

    pub fn shared_temp_folders() -> Vec<PathBuf> {
        std::env::var_os("ProgramData")
            .map(PathBuf::from)
            .into_iter()
            .collect()
    }

    pub fn own_group(command: &mut CommandWrap) {
        command.wrap(JobObject);
    }

    pub struct Watchdog;

    impl Watchdog {
        pub fn guard(_: u32) -> Option<Self> {
            None
        }
    }
}

//! Child processes that always end, with all their descendants, and whose output stays bounded.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::tree::Blob;
use crate::{limits, platform};

const POLL: Duration = Duration::from_millis(20);
const LOOK: Duration = Duration::from_millis(500);
/// A daemon that left the group may hold the pipes open for ever.
const DRAIN: Duration = Duration::from_millis(500);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Ends every running child and starts no more. Returns whether any was running.
pub fn interrupt() -> bool {
    INTERRUPTED.store(true, SeqCst);
    RUNNING.load(SeqCst) > 0
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

pub struct Finished {
    /// `None` if the time ran out.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// Runs `command` to its end. Fails with `ErrorKind::Interrupted` after [`interrupt`].
pub fn run(command: Command, stdin: Option<Blob>, timeout: Duration) -> io::Result<Finished> {
    run_watched(command, stdin, timeout, &|_| {})
}

/// Like [`run`], and now and then gives `watch` the last line of stderr so far.
pub fn run_watched(
    command: Command,
    stdin: Option<Blob>,
    timeout: Duration,
    watch: &dyn Fn(&str),
) -> io::Result<Finished> {
    RUNNING.fetch_add(1, SeqCst);
    let finished = supervise(command, stdin, timeout, watch);
    RUNNING.fetch_sub(1, SeqCst);
    finished
}

fn supervise(
    mut command: Command,
    stdin: Option<Blob>,
    timeout: Duration,
    watch: &dyn Fn(&str),
) -> io::Result<Finished> {
    if interrupted() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    command.stdin(stdin.as_ref().map_or_else(Stdio::null, |_| Stdio::piped()));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    platform::own_group(&mut command);
    let mut child = command.spawn()?;
    let _watchdog = platform::Watchdog::guard(child.id());

    if let (Some(mut pipe), Some(input)) = (child.stdin().take(), stdin) {
        // A program may exit without reading its input.
        thread::spawn(move || pipe.write_all(input.bytes()));
    }
    // Nothing is ever sent: the channel disconnects when both streams have ended.
    let (open, streams) = mpsc::channel();
    let stdout = capture(child.stdout().take(), open.clone());
    let stderr = capture(child.stderr().take(), open);

    let look = || {
        let line = stderr
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .last_line();
        watch(&line);
    };
    let status = wait(&mut *child, &streams, timeout, &look);
    // Also after a normal exit, for whatever it left in the background.
    let _ = child.kill();
    let _ = streams.recv_timeout(DRAIN);
    let text = |stream: Shared| stream.lock().unwrap_or_else(PoisonError::into_inner).text();
    Ok(Finished {
        status: status?,
        stdout: text(stdout),
        stderr: text(stderr),
    })
}

fn wait(
    child: &mut dyn ChildWrapper,
    streams: &mpsc::Receiver<()>,
    timeout: Duration,
    look: &dyn Fn(),
) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    let mut next_look = LOOK;
    let mut pause = Duration::from_micros(100);
    loop {
        if interrupted() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if started.elapsed() >= timeout {
            return Ok(None);
        }
        if started.elapsed() >= next_look {
            next_look += LOOK;
            look();
        }
        // The streams nearly always close just before the exit, so that is when to look closely.
        if streams.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Disconnected) {
            thread::sleep(pause);
            pause = POLL.min(pause * 2);
        }
    }
}

type Shared = Arc<Mutex<Ends>>;

fn capture(pipe: Option<impl Read + Send + 'static>, open: mpsc::Sender<()>) -> Shared {
    let ends = Shared::default();
    let sink = Arc::clone(&ends);
    thread::spawn(move || {
        let _open = open;
        let Some(mut pipe) = pipe else { return };
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            let mut ends = sink.lock().unwrap_or_else(PoisonError::into_inner);
            ends.push(&buffer[..count]);
        }
    });
    ends
}

/// The start and the end of a stream.
#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: bool,
}

impl Ends {
    const HALF: usize = limits::OUTPUT.get() as usize / 2;

    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(Self::HALF - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(Self::HALF);
        self.tail.drain(..excess);
        self.cut |= excess > 0;
    }

    fn last_line(&self) -> String {
        let line = self
            .head
            .trim_ascii_end()
            .rsplit(|byte| *byte == b'\n')
            .next();
        String::from_utf8_lossy(line.unwrap_or_default()).into_owned()
    }

    fn text(&mut self) -> String {
        let gap = if self.cut { "\n[…]\n" } else { "" };
        let bytes = [&self.head, gap.as_bytes(), self.tail.make_contiguous()].concat();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

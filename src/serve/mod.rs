//! The reader on loopback, rebuilt in memory whenever the course changes.

mod respond;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::diagnostic::{Error, Result};
use crate::tree::Hash;
use crate::{pipeline, transaction};
use respond::Snapshot;
use watch::Watcher;

const USUAL_PORTS: std::ops::Range<u16> = 3000..3020;

pub struct Server {
    http: tiny_http::Server,
}

impl Server {
    /// Without a `port`, takes the first of the usual ones that is free.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => listen(port),
            None => USUAL_PORTS
                .flat_map(listen)
                .next()
                .map_or_else(|| listen(0), Ok),
        };
        let serve =
            |listener| tiny_http::Server::from_listener(listener, None).map_err(io::Error::other);
        let http = listener.and_then(serve).map_err(|why| {
            Error::new(format!(
                "cannot listen on port {}: {why}",
                port.unwrap_or(0)
            ))
            .help("choose another with `--port`, or leave that out to take a free one")
        })?;
        Ok(Self { http })
    }

    pub fn address(&self) -> String {
        format!("http://{}/", self.http.server_addr())
    }

    /// Serves the course at `root` until the process ends, and reports each build.
    pub fn run(self, root: &Path, report: impl Fn(Result<Duration, &Error>)) -> ! {
        let mut watcher = Watcher::new(root);
        let rebuild = |last: &Snapshot| {
            let start = Instant::now();
            let built = transaction::open(root).and_then(|course| pipeline::preview(&course));
            report(built.as_ref().map(|_| start.elapsed()));
            let (files, error) = match built {
                Ok(files) => (Arc::new(files), None),
                Err(error) => (last.files.clone(), Some(error.to_string())),
            };
            // A page reloads only if there is something new to see.
            let version = Hash::of_value(&(files.hash(), &error)).short();
            Arc::new(Snapshot {
                files,
                error,
                version,
            })
        };
        // Requests wait in the queue for the first build.
        let shared = Arc::new(Mutex::new(rebuild(&Snapshot::default())));
        let current = {
            let shared = shared.clone();
            move || {
                shared
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .clone()
            }
        };
        let latest = current.clone();
        thread::spawn(move || {
            for request in self.http.incoming_requests() {
                // A video that is slow to be read must not hold up the pages.
                let snapshot = latest();
                thread::spawn(move || respond::to(request, &snapshot));
            }
        });
        loop {
            watcher.wait();
            let snapshot = rebuild(&current());
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = snapshot;
        }
    }
}

//! Tests of the real binary, with real cargo and git. One program, so that it is linked once.

mod authoring;
mod build;
mod cache;
mod checks;
mod course;
mod dist;
mod docs;
mod false_passes;
#[cfg(unix)]
mod faults;
mod limits;
mod patches;
mod properties;
mod reader;
mod saved_files;
mod support;
mod text;

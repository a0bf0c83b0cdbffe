//! Turns a course kept as one patch per lesson into one verified folder per lesson, and a zip.
//!
//! Data flows one way: [`course`] → [`assemble`] → [`verify`] → [`handout`] → [`publish`], and
//! [`pipeline`] is that line on one screen. `docs/architecture.md` has the rows of modules, each of
//! which imports only from those below it. Only [`cli`] prints.

pub mod archive;
pub mod assemble;
pub mod cache;
pub mod cargo;
pub mod check;
pub mod cli;
pub mod course;
pub mod diagnostic;
pub mod disk;
pub mod edit;
pub mod exchange;
pub mod handout;
pub mod identify;
pub mod limits;
pub mod markdown;
pub mod merge;
pub mod patch;
pub mod pipeline;
pub mod platform;
pub mod process;
pub mod publish;
pub mod reader;
pub mod receipt;
pub mod scaffold;
pub mod series;
pub mod serve;
pub mod template;
pub mod text;
pub mod transaction;
pub mod tree;
pub mod verify;

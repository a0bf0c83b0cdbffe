//! Tests of the real binary, with real cargo and git. One program, so that it is linked once.

mod authoring;
mod build;
mod reader;
mod support;

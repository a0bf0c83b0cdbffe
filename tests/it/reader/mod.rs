//! The learner's side. What needs a browser is in `.ci/browser`.

mod cache;
mod files;
mod html;
mod identify;
mod pages;
mod serve;
mod theme;

/// The quickest build that has the reader.
const BUILD: &[&str] = &["build", "--no-verify"];

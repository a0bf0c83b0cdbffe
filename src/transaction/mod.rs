//! Reads a course whole, and changes it all or nothing.

use std::path::Path;

use crate::course::{self, Course};
use crate::diagnostic::Result;

/// The course at the canonical `root`.
pub fn open(root: &Path) -> Result<Course> {
    Course::parse(root, course::read_files(root)?)
}

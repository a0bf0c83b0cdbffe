//! The course that `init` writes.

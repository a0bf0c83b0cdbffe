//! The reader on loopback, rebuilt on every change.

//! Brings courses in from folders or git, and writes them out again.

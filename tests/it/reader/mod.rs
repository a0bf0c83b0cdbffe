//! The offline reader, `serve` and `identify`.

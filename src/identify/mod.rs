//! Matches a folder against the lessons of a built series.

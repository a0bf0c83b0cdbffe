//! Editing, reshaping, importing and exporting a course.

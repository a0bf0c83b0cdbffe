//! Changes a lesson in `work/` and carries the change through the later ones.

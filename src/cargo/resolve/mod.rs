//! Keeps lock files valid and consistent across lessons.

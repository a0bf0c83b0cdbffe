//! Trees from and to the file system.

mod read;
mod write;

pub use read::{Walk, hash_file, is_dropping, read_file, read_tree, resolve};
pub use write::{create_file, lock, remove, replace_file, try_lock, write_tree};

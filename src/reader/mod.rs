//! The offline HTML reader, as a tree.

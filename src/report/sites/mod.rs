//! Reports on sites results.

//! Reports on layout results.

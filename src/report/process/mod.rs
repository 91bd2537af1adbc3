//! Reports on process results.

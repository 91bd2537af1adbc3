//! Reports on live results.

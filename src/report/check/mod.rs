//! Reports on check results.

//! Reports on heap results.

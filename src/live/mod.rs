//! Scenarios and their runner.

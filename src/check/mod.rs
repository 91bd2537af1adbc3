//! Rules and baselines.

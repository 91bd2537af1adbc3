//! Release differences in dumps.

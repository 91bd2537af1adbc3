//! Release differences in decoding.

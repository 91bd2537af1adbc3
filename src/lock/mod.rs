//! HotSpot's `synchronized` as a Rust lock.

//! Reports on decoded headers, shared by `decode`, `encode`, `live` and `inspect`.

mod json;

pub use json::HeaderJson;

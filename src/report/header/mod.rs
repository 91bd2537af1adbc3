//! Reports on decoded headers, shared by `decode`, `encode`, `live` and `inspect`.

mod diagram;
mod jol;
mod json;
mod wording;

pub use diagram::write_diagram;
pub use jol::{write_jol_banner, write_jol_rows};
pub use json::HeaderJson;
pub use wording::{meaning, painted_state, state_style, summary};

//! One colour for each meaning, the same in every report.

use owo_colors::{OwoColorize, Style};

pub const TITLE: Style = Style::new().bold();
/// Column heads, unused bits and asides.
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = Style::new().green();
pub const WARNING: Style = Style::new().yellow();
pub const BAD: Style = Style::new().red().bold();

pub const HEADER: Style = Style::new().magenta();
pub const PRIMITIVE: Style = Style::new().cyan();
pub const REFERENCE: Style = Style::new().green();
pub const GAP: Style = Style::new().yellow();

/// `text` in `style`.
pub fn paint(text: impl std::fmt::Display, style: Style) -> String {
    text.style(style).to_string()
}

//! What someone can ask to have laid out.

use std::path::{Path, PathBuf};

use super::ShapeError;
use crate::input;
use crate::shape::{ArrayShape, ValueKind};

/// JVMS 4.3.2.
const MAX_DIMENSIONS: usize = 255;
const FILE_ENDINGS: [&str; 8] = ["java", "class", "jar", "war", "ear", "jmod", "zip", "kt"];

/// One thing to lay out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// A source file, a class file, an archive or a folder; `-` is standard input.
    Path(PathBuf),
    /// Java source text.
    Source(String),
    /// A class of the JDK or the class path: `java.util.HashMap`, `HashMap.Node`.
    Class(String),
    /// An array.
    Array(ArrayShape),
    /// Every class of a JDK module.
    Module(String),
}

impl Request {
    /// Reads a word of a command line: an existing path, else source text, an array or a class name.
    pub fn parse(word: &Path) -> Result<Self, ShapeError> {
        Self::parse_in(Path::new(""), word)
    }

    /// Like [`Self::parse`], with paths relative to `folder`.
    pub(crate) fn parse_in(folder: &Path, word: &Path) -> Result<Self, ShapeError> {
        let path = folder.join(word);
        let text = word.to_string_lossy();
        let text = text.trim();
        let looks_like_file = word.extension().is_some_and(|ending| FILE_ENDINGS.iter().any(|known| ending == *known));
        if text == input::STDIN || path.exists() || looks_like_file {
            Ok(Self::Path(path))
        } else if text.contains(['{', ';']) {
            Ok(Self::Source(text.to_owned()))
        } else if text.ends_with(']') {
            parse_array(text).map(Self::Array).map_err(|cause| ShapeError::new(text, cause))
        } else if let Some(name) = class_name(
            text.strip_prefix("java/")
                .map_or(text.to_owned(), |rest| format!("java.{}", rest.replace('/', ".")))
                .as_str(),
        ) {
            Ok(Self::Class(name.to_owned()))
        } else {
            Ok(Self::Path(path))
        }
    }
}

/// A qualified Java name, without any type arguments.
fn class_name(text: &str) -> Option<&str> {
    let name = if text.ends_with('>') { text.split('<').next()? } else { text };
    let is_identifier =
        |segment: &str| !segment.is_empty() && segment.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'));
    name.split('.').all(is_identifier).then_some(name)
}

fn parse_array(text: &str) -> Result<ArrayShape, String> {
    let usage = || "write an array with one length, as in 'int[5]' or 'long[3][]'".to_owned();
    let compact: String = text.strip_prefix("new ").unwrap_or(text).split_whitespace().collect();
    let (element, rest) = compact.split_once('[').ok_or_else(usage)?;
    let (length, inner) = rest.split_once(']').ok_or_else(usage)?;
    let element = class_name(element).filter(|&name| name != "void").ok_or_else(usage)?;
    let digits = length.replace('_', "");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) || inner != "[]".repeat(inner.len() / 2) {
        return Err(usage());
    }
    if inner.len() / 2 >= MAX_DIMENSIONS {
        return Err(format!("an array has at most {MAX_DIMENSIONS} dimensions"));
    }
    let length: i32 = digits.parse().map_err(|_| format!("an array's length is at most {}", i32::MAX))?;
    // Any class makes an array of references, so only a misspelt primitive could give a wrong size.
    if ValueKind::of_type(element) == ValueKind::Reference
        && !element.contains(['.', '$'])
        && element.starts_with(char::is_lowercase)
    {
        return Err(format!("'{element}' is not a primitive type; for a class of that name, write 'Object[{length}]'"));
    }
    Ok(ArrayShape { element_type: format!("{element}{inner}"), length: length.unsigned_abs() })
}

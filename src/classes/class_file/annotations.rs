//! Finding the annotations that bear on layouts among runtime-visible annotations (JVMS 4.7.16).

use super::{Attributes, ClassFileError, ConstantPool, Cursor, Result};
use crate::shape::{Contention, UNMODELLED_ANNOTATIONS};
use crate::vm::Release;

/// Far above any annotation that a person writes.
const MAX_NESTING: u32 = 64;

/// Looks for one release's `@Contended`.
pub(super) struct ContendedSearch<'a> {
    pub(super) pool: &'a ConstantPool<'a>,
    pub(super) release: Release,
    /// Whether the annotation of any release was seen.
    pub(super) seen_any: bool,
}

impl ContendedSearch<'_> {
    pub(super) fn find(&mut self, attributes: Attributes) -> Result<Option<Contention>> {
        if !self.pool.mentions_contended {
            return Ok(None);
        }
        let Some(mut body) = attributes.find("RuntimeVisibleAnnotations", self.pool)? else { return Ok(None) };
        let mut found = None;
        for _ in 0..body.u16()? {
            let descriptor = self.pool.raw_text(body.u16()?)?;
            if descriptor.ends_with(b"/Contended;") {
                self.seen_any = true;
                let wanted = format!("L{};", self.release.contended_annotation().replace('.', "/"));
                if descriptor == wanted.as_bytes() {
                    found = Some(self.group(body)?);
                }
            }
            skip_pairs(&mut body, 0)?;
        }
        Ok(found)
    }

    /// The VM knows a group by the pool index of its name. An empty name is no group.
    fn group(&self, mut pairs: Cursor) -> Result<Contention> {
        if pairs.u16()? == 1 && self.pool.raw_text(pairs.u16()?)? == b"value" && pairs.u8()? == b's' {
            let name = pairs.u16()?;
            if !self.pool.raw_text(name)?.is_empty() {
                return Ok(Contention::Group(name));
            }
        }
        Ok(Contention::Alone)
    }
}

/// The name of an annotation that changes how values are stored, if there is one.
pub(super) fn find_unmodelled(attributes: Attributes, pool: &ConstantPool) -> Result<Option<&'static str>> {
    let Some(mut body) = attributes.find("RuntimeVisibleAnnotations", pool)? else { return Ok(None) };
    for _ in 0..body.u16()? {
        let name = pool.raw_text(body.u16()?)?.strip_prefix(b"Ljdk/internal/vm/annotation/");
        let name = name.and_then(|name| name.strip_suffix(b";"));
        if let Some(found) = UNMODELLED_ANNOTATIONS.into_iter().find(|known| Some(known.as_bytes()) == name) {
            return Ok(Some(found));
        }
        skip_pairs(&mut body, 0)?;
    }
    Ok(None)
}

fn skip_pairs(cursor: &mut Cursor, depth: u32) -> Result<()> {
    (0..cursor.u16()?).try_for_each(|_| cursor.u16().and_then(|_name| skip_value(cursor, depth)))
}

fn skip_value(cursor: &mut Cursor, depth: u32) -> Result<()> {
    let at = cursor.position();
    match cursor.u8()? {
        _ if depth > MAX_NESTING => Err(ClassFileError::Malformed { what: "annotations nested over 64 deep", at }),
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => cursor.u16().map(drop),
        b'e' => cursor.u32().map(drop),
        b'@' => cursor.u16().and_then(|_type| skip_pairs(cursor, depth + 1)),
        b'[' => (0..cursor.u16()?).try_for_each(|_| skip_value(cursor, depth + 1)),
        _ => Err(ClassFileError::Malformed { what: "an annotation value of unknown kind", at }),
    }
}

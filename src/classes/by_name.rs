//! Finding a class from the name that a person types.

use super::catalog::{Catalog, Located};
use super::platform::is_core_class;
use super::query::Query;
use super::{Cause, Place, ShapeError};
use crate::shape::{ClassKind, without_package};
use crate::suggest;

/// `typed` may leave out the package, and may have `.` for `$`. Where that leaves a choice, `notes` says so.
pub(super) fn find(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    let found = find_any(catalog, typed, notes)?;
    if found.shape.kind == ClassKind::Interface {
        return Err(ShapeError::new(Place::Type(found.shape.name.clone()), Cause::Interface));
    }
    Ok(found)
}

/// Like [`find`], but an interface will do.
pub(super) fn find_any(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    catalog.by_typed_name(typed, notes)?.ok_or_else(|| {
        ShapeError::new(Place::Type(typed.to_owned()), Cause::NotFound { advice: catalog.advice_on_typed(typed) })
    })
}

impl Catalog<'_> {
    /// The class or interface that `typed` means, as for [`find`].
    pub(crate) fn by_typed_name(&self, typed: &str, notes: &mut Vec<String>) -> Result<Option<Located>, ShapeError> {
        match qualified(self, typed)? {
            None => unqualified(self, typed, notes),
            found => Ok(found),
        }
    }

    /// What to try when `typed` means no class.
    pub(crate) fn advice_on_typed(&self, typed: &str) -> String {
        similar(self, typed).map_or_else(|| self.advice_on_missing(typed), |name| format!("did you mean {name}?"))
    }
}

fn qualified(catalog: &Catalog, typed: &str) -> Result<Option<Located>, ShapeError> {
    let mut name = typed.to_owned();
    loop {
        match (catalog.find(&name, None)?, name.rfind('.')) {
            (None, Some(dot)) => name.replace_range(dot..=dot, "$"),
            (found, _) => return Ok(found),
        }
    }
}

fn unqualified(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Option<Located>, ShapeError> {
    let wanted = typed.replace('.', "$");
    let own = catalog.own_names(Query::Exactly(&wanted));
    let mut jdk = catalog.platform.exported_names(&wanted)?;
    if own.is_empty() && jdk.is_empty() {
        jdk = catalog.platform.names(Query::Exactly(&wanted))?;
    }
    // As in source, the user's own classes come before the JDK's, and its core before the rest.
    let core = jdk.iter().filter(|name| is_core_class(name)).cloned().collect();
    let mut others: Vec<String> = jdk.iter().filter(|name| name.starts_with("java")).cloned().collect();
    let candidates = [own, core, jdk].into_iter().find(|names| !names.is_empty()).unwrap_or_default();
    match candidates.as_slice() {
        [] => Ok(None),
        [only] => {
            others.retain(|other| other != only);
            notes.extend(
                (!others.is_empty()).then(|| format!("taking {typed} for {only}, not {}", others.join(" or "))),
            );
            catalog.find(only, None)
        }
        several => Err(ShapeError::new(Place::Type(typed.to_owned()), Cause::Ambiguous(several.to_vec()))),
    }
}

fn similar(catalog: &Catalog, typed: &str) -> Option<String> {
    let simple_name = without_package(typed);
    let is_close = |name: &[u8]| str::from_utf8(name).is_ok_and(|name| suggest::slips(simple_name, name).is_some());
    let (own, jdk) =
        (catalog.own_names(Query::Where(&is_close)), catalog.platform.names(Query::Where(&is_close)).ok()?);
    suggest::nearest_class(typed, own.into_iter().chain(jdk.into_iter().filter(|name| is_core_class(name))))
}

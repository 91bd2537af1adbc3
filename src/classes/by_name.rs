//! Finding a class from the name that a person types.

use super::ShapeError;
use super::catalog::{Catalog, Located};
use super::platform::is_core_class;
use super::query::Query;
use crate::shape::ClassKind;
use crate::suggest;

/// `typed` may leave out the package, and may have `.` for `$`. Where that leaves a choice, `notes` says so.
pub(super) fn find(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    let found = find_any(catalog, typed, notes)?;
    if found.shape.kind == ClassKind::Interface {
        return Err(ShapeError::new(
            &found.shape.name,
            "an interface has no instances; name a class that implements it",
        ));
    }
    Ok(found)
}

/// Like [`find`], but an interface will do.
pub(super) fn find_any(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    qualified(catalog, typed)?.map_or_else(|| unqualified(catalog, typed, notes), Ok)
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

fn unqualified(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    let wanted = typed.replace('.', "$");
    let [own, jdk] = catalog.names(Query::Exactly(&wanted))?;
    // As in source, the user's own classes come before the JDK's, and its core before the rest.
    let core = jdk.iter().filter(|name| is_core_class(name)).cloned().collect();
    let mut others: Vec<String> = jdk.iter().filter(|name| name.starts_with("java")).cloned().collect();
    let candidates = [own, core, jdk].into_iter().find(|names| !names.is_empty()).unwrap_or_default();
    let found = match candidates.as_slice() {
        [] => None,
        [only] => {
            others.retain(|other| other != only);
            notes.extend(
                (!others.is_empty()).then(|| format!("taking {typed} for {only}, not {}", others.join(" or "))),
            );
            catalog.find(only, None)?
        }
        several => {
            return Err(ShapeError::new(typed, format_args!("several classes have this name: {}", several.join(", "))));
        }
    };
    found.ok_or_else(|| {
        let advice = similar(catalog, typed)
            .map_or_else(|| catalog.advice_on_missing(typed), |name| format!("did you mean {name}?"));
        ShapeError::new(typed, format_args!("no such file, and no such class; {advice}"))
    })
}

fn similar(catalog: &Catalog, typed: &str) -> Option<String> {
    let simple_name = typed.rsplit('.').next().unwrap_or(typed);
    let is_close = |name: &[u8]| str::from_utf8(name).is_ok_and(|name| suggest::slips(simple_name, name).is_some());
    let [own, jdk] = catalog.names(Query::Where(&is_close)).ok()?;
    suggest::nearest_class(typed, own.into_iter().chain(jdk.into_iter().filter(|name| is_core_class(name))))
}

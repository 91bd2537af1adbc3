//! Finding a class from the name that a person types.

use super::catalog::{Catalog, Located};
use super::platform::is_core_class;
use super::query::Query;
use super::{ClassKind, ShapeError};

/// `typed` may leave out the package, and may have `.` for `$`. Where that leaves a choice, `notes` says so.
pub(super) fn find(catalog: &Catalog, typed: &str, notes: &mut Vec<String>) -> Result<Located, ShapeError> {
    let found = match qualified(catalog, typed)? {
        Some(found) => found,
        None => unqualified(catalog, typed, notes)?,
    };
    if found.shape.kind == ClassKind::Interface {
        return Err(ShapeError::new(
            &found.shape.name,
            "an interface has no instances; name a class that implements it",
        ));
    }
    Ok(found)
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
    let simple = |name: &str| name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    let wanted = simple(typed);
    let distance = |name: &str| strsim::damerau_levenshtein(&simple(name), &wanted);
    let allowed = usize::from(wanted.len() > 4);
    let is_close = |name: &[u8]| {
        name.len().abs_diff(wanted.len()) <= allowed && str::from_utf8(name).is_ok_and(|name| distance(name) <= allowed)
    };
    let [own, jdk] = catalog.names(Query::Where(&is_close)).ok()?;
    let has_like_package = |name: &String| !typed.contains('.') || strsim::damerau_levenshtein(name, typed) <= 2;
    let core = jdk.into_iter().filter(|name| is_core_class(name));
    own.into_iter().chain(core).filter(has_like_package).min_by_key(|name| distance(name))
}

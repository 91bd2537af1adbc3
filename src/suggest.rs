//! "Did you mean": the one measure of how close a typed name is to a known one.

/// The edits that turn `typed` into `known`, if they are few enough for a slip of the hand.
///
/// Case is ignored, and swapping two neighbours is one edit. A longer name may have more.
pub(crate) fn slips(typed: &str, known: &str) -> Option<usize> {
    let allowed = (known.len() / 6).clamp(1, 3);
    if typed.len().abs_diff(known.len()) > allowed {
        return None;
    }
    Some(strsim::osa_distance(&typed.to_lowercase(), &known.to_lowercase())).filter(|&edits| edits <= allowed)
}

/// The candidate whose name is closest to `typed`, if any is close; the first of equals.
pub(crate) fn nearest<T>(typed: &str, candidates: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str) -> Option<T> {
    closest(candidates, |candidate| slips(typed, name(candidate)))
}

/// Like [`nearest`] for binary class names, of which people leave out the package, and in which
/// they write a nested class with a dot.
pub(crate) fn nearest_class<T: AsRef<str>>(typed: &str, classes: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = typed.replace('$', ".");
    closest(classes, |class| {
        let dotted = class.as_ref().replace('$', ".");
        let tails = dotted.match_indices('.').map(|(dot, _)| &dotted[dot + 1..]);
        std::iter::once(dotted.as_str()).chain(tails).filter_map(|spelling| slips(&typed, spelling)).min()
    })
}

/// The candidate with the least `distance`, where `None` is too far; the first of equals.
pub(crate) fn closest<T>(candidates: impl IntoIterator<Item = T>, distance: impl Fn(&T) -> Option<usize>) -> Option<T> {
    let measured = candidates.into_iter().filter_map(|candidate| Some((distance(&candidate)?, candidate)));
    measured.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_name_may_have_more_slips() {
        assert_eq!([slips("shwo", "show"), slips("SHOW", "show"), slips("shape", "show")], [Some(1), Some(0), None]);
        assert_eq!(slips("UseCompresedOop", "UseCompressedOops"), Some(2));
    }

    #[test]
    fn a_class_may_be_typed_without_its_package() {
        let meant = |typed| nearest_class(typed, ["com.acme.Cache", "com.acme.Cache$Node"]);
        assert_eq!(["Cache", "com.acme.Cahce"].map(meant), [Some("com.acme.Cache"); 2]);
        assert_eq!(["com.acme.Cache.Node", "node"].map(meant), [Some("com.acme.Cache$Node"); 2]);
        assert_eq!(meant("org.other.Thing"), None);
    }
}

//! Which classes a baseline is of.

use crate::check::rules::{BaselineRule, FailOn};
use crate::shape::ClassPattern;

pub(in crate::check) struct Scope<'a> {
    pub(super) rule: &'a BaselineRule,
    packages: Vec<String>,
    excluded: Vec<ClassPattern>,
}

impl<'a> Scope<'a> {
    pub(in crate::check) fn of(rule: &'a BaselineRule) -> Self {
        // People write a package as in an import, or as a folder.
        let plain = |package: &String| package.trim().replace('/', ".").trim_end_matches(['.', '*']).to_owned();
        Self {
            rule,
            packages: rule.packages.iter().map(plain).collect(),
            excluded: rule.exclude.iter().map(|pattern| pattern.as_str().into()).collect(),
        }
    }

    /// A rule that passes a change of layout can tell boxing only by the types.
    pub(in crate::check) fn needs_types(&self) -> bool {
        self.rule.fail_on == FailOn::Growth
    }

    /// Whether a class counts, as far as its name tells.
    pub(super) fn takes(&self, name: &str) -> bool {
        (self.rule.takes_every_class || !is_anonymous(name))
            && (self.packages.is_empty() || self.packages.iter().any(|package| is_in(package, name)))
            && !self.excluded.iter().any(|pattern| pattern.matches(name))
    }

    /// The packages that hold none of `names`.
    pub(super) fn empty_packages<'n, I: Iterator<Item = &'n str>>(&self, names: impl Fn() -> I) -> Vec<&str> {
        let is_empty = |package: &&str| !names().any(|name| is_in(package, name));
        self.packages.iter().map(String::as_str).filter(is_empty).collect()
    }
}

/// The package with no name has no packages below it.
fn is_in(package: &str, class: &str) -> bool {
    match package {
        "" => !class.contains('.'),
        _ => class.strip_prefix(package).is_some_and(|rest| rest.starts_with('.')),
    }
}

/// An anonymous class has a number for a name (JLS 13.1), so any edit may rename it and the classes inside it.
fn is_anonymous(name: &str) -> bool {
    name.split('$').skip(1).any(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

//! What an estimate takes for granted. Each premise is told once, and only if the answer rests on it.

use std::collections::BTreeSet;
use std::fmt;

use super::rules::{COMPACT_DIGITS, Rule};
use super::types::Size;

/// In the order in which they are told.
pub(super) type Premises = BTreeSet<Premise>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Premise {
    /// One of the caller's assumptions, by its place and its text.
    Given(usize, String),
    StandsFor(String, String),
    /// Which of several classes a name was taken for.
    Choice(String),
    Filled,
    NoTreeBins,
    Distinct,
    FieldsAreSet,
    UncachedBoxes,
    CompactDecimals,
    SharedZones,
    PlainObject,
    SharedByTheJdk,
    /// What the inputs left unsettled about a class.
    Caveat(String),
}

impl Premise {
    /// What a rule takes for granted about an instance.
    pub(super) fn of_rule(rule: Rule, size: Size) -> Option<Self> {
        match rule {
            Rule::Box => Some(Self::UncachedBoxes),
            Rule::Collection(_) | Rule::StringBuilder => Some(Self::Filled),
            Rule::BigDecimal if size.count.is_none() => Some(Self::CompactDecimals),
            Rule::Value(fields) if fields.contains(&"offset") => Some(Self::SharedZones),
            _ => None,
        }
    }
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Given(_, text) | Self::Choice(text) | Self::Caveat(text) => text,
            Self::StandsFor(name, meant) => return write!(f, "{name} stands for {meant}."),
            Self::Filled => "A collection or a builder is what its constructor and so many single insertions leave.",
            Self::NoTreeBins => "Keys hash well, so no bin of a hash table turns into a tree.",
            Self::Distinct => "Elements are distinct objects, and none is null.",
            Self::FieldsAreSet => "A field that was counted is never null, and shares its object with no other.",
            Self::UncachedBoxes => "Boxes lie outside the JDK's caches.",
            Self::CompactDecimals => {
                return write!(f, "A BigDecimal has at most {COMPACT_DIGITS} digits; BigDecimal(30) has 30.");
            }
            Self::SharedZones => "Time zones and offsets are shared, and not counted.",
            Self::PlainObject => "Object stands for a plain new Object().",
            Self::SharedByTheJdk => "What the JDK shares, such as an enum constant or a Boolean, is not counted.",
        })
    }
}

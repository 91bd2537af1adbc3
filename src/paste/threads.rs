//! The names that thread dumps give to `JavaThread` addresses.

use foldhash::HashMap;

/// Thread names by `tid`.
#[derive(Debug, Default)]
pub struct Threads(HashMap<u64, Option<String>>);

impl Threads {
    /// The name of the thread at `tid`, unless the dumps give it several.
    pub fn name(&self, tid: u64) -> Option<&str> {
        self.0.get(&tid)?.as_deref()
    }

    /// Whether threads of different names had this address, one after the other.
    pub(super) fn is_reused(&self, tid: u64) -> bool {
        self.0.get(&tid).is_some_and(Option::is_none)
    }

    /// Whether no thread is known.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn insert(&mut self, tid: u64, name: Option<&str>) {
        let known = self.0.entry(tid).or_insert_with(|| name.map(str::to_owned));
        if known.as_deref() != name {
            *known = None;
        }
    }

    /// Adds the threads of another dump.
    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|(&tid, name)| self.insert(tid, name.as_deref()));
    }
}

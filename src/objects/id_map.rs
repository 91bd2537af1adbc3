//! A map for ids that are looked up once for each object of a heap, where hashing would take a good part of a pass.

use foldhash::HashMap;

const FIRST_SLOTS: usize = 4096;

/// Most entries are also in a table that is indexed by a few bits of their id.
pub(crate) struct IdMap<V> {
    all: HashMap<u64, V>,
    /// A power of two, and at least twice as many.
    slots: Vec<Option<(u64, V)>>,
}

impl<V: Copy> Default for IdMap<V> {
    fn default() -> Self {
        Self { all: HashMap::default(), slots: vec![None; FIRST_SLOTS] }
    }
}

impl<V: Copy> IdMap<V> {
    #[inline(always)]
    pub(crate) fn get(&self, id: u64) -> Option<V> {
        match self.slots[self.slot(id)] {
            Some((known, value)) if known == id => Some(value),
            Some(_) => self.search(id),
            None => None,
        }
    }

    #[inline(never)]
    fn search(&self, id: u64) -> Option<V> {
        self.all.get(&id).copied()
    }

    pub(crate) fn insert(&mut self, id: u64, value: V) {
        self.all.insert(id, value);
        if 2 * self.all.len() > self.slots.len() {
            self.slots = vec![None; 2 * self.slots.len()];
            for (&id, &value) in &self.all {
                let slot = self.slot(id);
                self.slots[slot] = Some((id, value));
            }
        } else {
            let slot = self.slot(id);
            self.slots[slot] = Some((id, value));
        }
    }

    /// In no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, V)> {
        self.all.iter().map(|(&id, &value)| (id, value))
    }

    /// Ids that count up stay near each other, and addresses, whose low bits are zero, still use every slot.
    #[inline(always)]
    fn slot(&self, id: u64) -> usize {
        (id ^ id >> FIRST_SLOTS.ilog2()) as usize & (self.slots.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_share_a_slot_are_all_found_as_it_grows() {
        let ids = || (0..10_000).flat_map(|number| [2 * number, (number + 1) << 40]);
        let mut map = IdMap::default();
        ids().for_each(|id| map.insert(id, !id));
        assert!(ids().all(|id| map.get(id) == Some(!id) && map.get(id + 1).is_none()));
    }
}

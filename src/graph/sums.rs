//! The running total of many sizes, in 32 bits each.

#[derive(Default)]
pub(super) struct Sums {
    /// The low half of each total.
    low: Vec<u32>,
    /// Each place at which the high half changes, with its new value. That is once in 4 GiB.
    high: Vec<(u32, u32)>,
    total: u64,
}

impl Sums {
    /// Starts again, with room for `count` sizes.
    pub(super) fn clear(&mut self, count: usize) {
        self.low.clear();
        self.low.reserve_exact(count + 1);
        self.low.push(0);
        (self.high, self.total) = (Vec::new(), 0);
    }

    #[inline]
    pub(super) fn push(&mut self, size: u64) {
        let total = self.total.saturating_add(size);
        if total >> 32 != self.total >> 32 {
            self.high.push((self.low.len() as u32, (total >> 32) as u32));
        }
        self.low.push(total as u32);
        self.total = total;
    }

    /// The total of the sizes before `place`.
    #[inline]
    pub(super) fn before(&self, place: u32) -> u64 {
        let changes = &self.high[..self.high.partition_point(|&(from, _)| from <= place)];
        u64::from(changes.last().map_or(0, |&(_, high)| high)) << 32 | u64::from(self.low[place as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_go_on_past_4_gib() {
        let sizes = [16, (1 << 32) - 16, 0, 24, 5 << 32, u64::from(u32::MAX), 8];
        let mut sums = Sums::default();
        sums.clear(sizes.len());
        sizes.iter().for_each(|&size| sums.push(size));
        for place in 0..=sizes.len() {
            assert_eq!(sums.before(place as u32), sizes[..place].iter().sum::<u64>());
        }
    }
}

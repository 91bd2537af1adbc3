//! Cycles among threads that wait for each other. Pure.

use std::collections::{BTreeMap, BTreeSet};

/// Cycles in which each thread waits for the next, and the last for the first, which is the least.
///
/// A writer waits for every reader, so one thread can be in many cycles. It is given in one only:
/// every tangle of threads has at least one of its cycles here.
pub(super) fn cycles<T: Copy + Ord>(waits_for: &BTreeMap<T, &[T]>) -> Vec<Vec<T>> {
    let (mut cycles, mut done) = (Vec::new(), BTreeSet::new());
    for &start in waits_for.keys() {
        // Each thread on the path, with how many of those it waits for have been tried.
        let (mut path, mut places) = (Vec::new(), BTreeMap::new());
        let mut next = Some(start);
        loop {
            match next.filter(|thread| !done.contains(thread)).map(|thread| (thread, places.get(&thread))) {
                Some((_, Some(&place))) => {
                    let mut cycle: Vec<T> = path.drain(place..).map(|(thread, _)| thread).collect();
                    done.extend(cycle.iter().copied());
                    let least = (0..cycle.len()).min_by_key(|&index| cycle[index]);
                    cycle.rotate_left(least.unwrap_or(0));
                    cycles.push(cycle);
                }
                Some((thread, None)) => {
                    places.insert(thread, path.len());
                    path.push((thread, 0));
                }
                None => {}
            }
            let Some((thread, tried)) = path.last_mut() else { break };
            next = waits_for.get(thread).and_then(|holders| holders.get(*tried)).copied();
            *tried += 1;
            if next.is_none() {
                done.insert(*thread);
                path.pop();
            }
        }
    }
    cycles.sort_unstable();
    cycles
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cycles_of(graph: &[Vec<usize>]) -> Vec<Vec<usize>> {
        cycles(&graph.iter().map(Vec::as_slice).enumerate().collect())
    }

    #[test]
    fn leaves_out_threads_that_only_wait_behind_a_cycle() {
        assert_eq!(cycles_of(&[vec![3], vec![2], vec![3], vec![1], vec![4], vec![]]), [vec![1, 2, 3], vec![4]]);
    }

    #[test]
    fn a_long_cycle_needs_no_stack() {
        let ring: Vec<Vec<usize>> = (1..=50_000).map(|next| vec![next % 50_000]).collect();
        assert_eq!(cycles_of(&ring)[0].len(), 50_000);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn every_cycle_is_real_and_none_is_left(graph in prop::collection::vec(prop::collection::vec(0..8usize, 0..3), 8)) {
            let mut left: BTreeSet<usize> = (0..8).collect();
            for cycle in cycles_of(&graph) {
                for (place, thread) in cycle.iter().enumerate() {
                    prop_assert!(graph[*thread].contains(&cycle[(place + 1) % cycle.len()]) && left.remove(thread));
                }
            }
            while let Some(&free) = left.iter().find(|&&thread| !graph[thread].iter().any(|next| left.contains(next))) {
                left.remove(&free);
            }
            prop_assert!(left.is_empty());
        }
    }
}

//! Objects and bytes by class, on one VM or several.

use std::cmp::Reverse;

use super::class_table::ClassTable;
use super::sizes::{Bytes, Sizes};
use super::tally::Tally;
use crate::hprof::{Elements, Id};

/// What rows are ordered by: the greatest first, but names from A to Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Bytes,
    Instances,
    Header,
    Data,
    Padding,
    /// The difference that the first projection makes, either way.
    Change,
    Name,
}

/// Some objects, on each VM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amount {
    pub instances: u64,
    /// On the dump's own VM.
    pub bytes: Bytes,
    /// On each VM that the heap is projected onto.
    pub projected: Vec<Bytes>,
}

/// The objects of one class. Two loaders may each have a class of the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub name: String,
    /// The id of the class's loader; `None` for the boot loader.
    pub loader: Option<Id>,
    pub amount: Amount,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Histogram {
    pub rows: Vec<Row>,
    /// All classes, whichever rows are kept.
    pub total: Amount,
    /// The classes that [`Self::select`] matched, shown or not.
    pub matched: Amount,
    pub matched_classes: usize,
    pub classes: usize,
}

impl Histogram {
    /// `sizes` starts with the dump's own VM. Classes of unknown size are left out.
    pub(super) fn new(tally: &Tally, table: &ClassTable, class_class: Option<Id>, sizes: &[Sizes]) -> Self {
        let row = |name, class: Option<Id>, instances, bytes: &dyn Fn(&Sizes) -> Option<Bytes>| {
            let projected = sizes[1..].iter().map(bytes).collect::<Option<_>>()?;
            let loader = class.and_then(|class| table.class(class)).map(|class| class.loader).filter(|&id| id != 0);
            Some(Row { name, loader, amount: Amount { instances, bytes: bytes(&sizes[0])?, projected } })
        };
        let mut rows = Vec::new();
        // Only the `Class` objects of primitive types are dumped as instances.
        let mut primitive_mirrors = 0;
        for (class, bucket) in tally.instances() {
            if Some(class) == class_class {
                primitive_mirrors = bucket.count;
                continue;
            }
            rows.extend(row(table.name(class), Some(class), bucket.count, &|sizes| {
                let stacks = tally.stack_sizes.iter().filter(|_| tally.is_stack_chunk(class));
                let stacks = stacks.map(|(&words, &count)| sizes.stack(words).times(count));
                Some(stacks.chain([sizes.instance(class)?.times(bucket.count)]).sum())
            }));
        }
        let mirrors = primitive_mirrors + tally.mirrors.len() as u64;
        if let Some(class) = class_class.filter(|_| mirrors > 0) {
            rows.extend(row(table.name(class), None, mirrors, &|sizes| {
                let of_classes = tally.mirrors.iter().map(|&id| sizes.mirror(table.class(id)?, table));
                of_classes.chain([Some(sizes.instance(class)?.times(primitive_mirrors))]).sum()
            }));
        }
        for (elements, buckets) in tally.arrays() {
            let class = if let Elements::References(class) = elements { Some(class) } else { None };
            let count = buckets.iter().map(|bucket| bucket.count).sum();
            rows.extend(row(table.array_name(elements), class, count, &|sizes| Some(sizes.arrays(elements, buckets))));
        }
        Self::of_rows(rows, sizes.len() - 1)
    }

    /// Each row must have this many `projections`.
    pub(super) fn of_rows(rows: Vec<Row>, projections: usize) -> Self {
        let total = sum(&rows, projections);
        Self { matched: total.clone(), total, matched_classes: rows.len(), classes: rows.len(), rows }
    }

    /// Keeps the first `top` rows, in `order`, of the classes that are `wanted`.
    pub fn select(&mut self, wanted: impl Fn(&str) -> bool, order: Order, top: usize) {
        self.rows.retain(|row| wanted(&row.name));
        (self.matched, self.matched_classes) = (sum(&self.rows, self.total.projected.len()), self.rows.len());
        let key = |Row { amount: Amount { instances, bytes, projected }, .. }: &Row| match order {
            Order::Bytes => bytes.total(),
            Order::Instances => *instances,
            Order::Header => bytes.header,
            Order::Data => bytes.data,
            Order::Padding => bytes.padding,
            Order::Change => projected.first().map_or(0, |other| other.total().abs_diff(bytes.total())),
            Order::Name => 0,
        };
        self.rows.sort_by_cached_key(|row| {
            let Amount { instances, bytes, .. } = row.amount;
            (Reverse(key(row)), row.name.clone(), Reverse((bytes.total(), instances)), row.loader)
        });
        self.rows.truncate(top);
    }
}

fn sum(rows: &[Row], projections: usize) -> Amount {
    let amounts = rows.iter().map(|row| &row.amount);
    Amount {
        instances: amounts.clone().map(|amount| amount.instances).sum(),
        bytes: amounts.clone().map(|amount| amount.bytes).sum(),
        projected: (0..projections).map(|at| amounts.clone().map(|amount| amount.projected[at]).sum()).collect(),
    }
}

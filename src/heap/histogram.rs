//! Objects and bytes by class, on one VM or several.

use std::cmp::Reverse;
use std::ops::AddAssign;

use super::class_table::ClassTable;
use super::inventory::Inventory;
use super::sizes::{Bytes, Sizes};
use super::tally::Tally;
use crate::hprof::{Array, Id};

/// What rows are ordered by: the greatest first, but names from A to Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the figures of an `Amount`")]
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

impl Order {
    pub(super) fn figure(self, Amount { instances, bytes, projected }: &Amount) -> u64 {
        match self {
            Self::Bytes => bytes.total(),
            Self::Instances => *instances,
            Self::Header => bytes.header,
            Self::Data => bytes.data,
            Self::Padding => bytes.padding,
            Self::Change => projected.first().map_or(0, |other| other.total().abs_diff(bytes.total())),
            Self::Name => 0,
        }
    }
}

/// Some objects, on each VM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amount {
    /// How many there are.
    pub instances: u64,
    /// On the dump's own VM.
    pub bytes: Bytes,
    /// On each VM that the heap is projected onto.
    pub projected: Vec<Bytes>,
}

impl Amount {
    pub(crate) fn zero(projections: usize) -> Self {
        Self { instances: 0, bytes: Bytes::default(), projected: vec![Bytes::default(); projections] }
    }

    /// `sizes` starts with the dump's own VM. `None` if the size is unknown on one of them.
    fn on_each(sizes: &[Sizes], instances: u64, bytes: impl Fn(&Sizes) -> Option<Bytes>) -> Option<Self> {
        let projected = sizes[1..].iter().map(&bytes).collect::<Option<_>>()?;
        Some(Self { instances, bytes: bytes(&sizes[0])?, projected })
    }
}

impl AddAssign<&Self> for Amount {
    fn add_assign(&mut self, other: &Self) {
        self.instances += other.instances;
        self.bytes += other.bytes;
        self.projected.iter_mut().zip(&other.projected).for_each(|(own, &other)| *own += other);
    }
}

/// The objects of one class. Two loaders may each have a class of the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The binary name; `int[]` for an array.
    pub name: String,
    /// The id of the class's loader; `None` for the boot loader, and in a row of several loaders.
    pub loader: Option<Id>,
    /// Its objects.
    pub amount: Amount,
}

/// A row for each class that has objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Histogram {
    /// The classes that [`Self::select`] kept; at first all, in no order.
    pub rows: Vec<Row>,
    /// All classes, whichever rows are kept.
    pub total: Amount,
    /// The classes that [`Self::select`] matched, kept or not.
    pub matched: Amount,
    /// How many those are.
    pub matched_classes: usize,
    /// How many classes there are in all.
    pub classes: usize,
}

impl Histogram {
    /// `sizes` starts with the dump's own VM. Classes of unknown size are left out.
    pub(super) fn of_heap(inventory: &Inventory, sizes: &[Sizes]) -> Self {
        let (census, fillers) = (&inventory.census, &inventory.fillers.arrays);
        let mut rows = rows(&census.tally, &census.table, inventory.shapes.class_class, census.plain_arrays(), sizes);
        let bytes = |sizes: &Sizes| Some(fillers.iter().map(|&array| sizes.array_at(array)).sum());
        if let Some(amount) = Amount::on_each(sizes, fillers.len() as u64, bytes).filter(|_| !fillers.is_empty()) {
            rows.push(Row { name: inventory.filler_name().to_owned(), loader: None, amount });
        }
        Self::of_rows(rows, sizes.len() - 1)
    }

    /// Each row must have this many `projections`.
    pub(super) fn of_rows(rows: Vec<Row>, projections: usize) -> Self {
        let total = sum(&rows, projections);
        Self { matched: total.clone(), total, matched_classes: rows.len(), classes: rows.len(), rows }
    }

    /// Makes one row of the classes that share a name. It goes before [`Self::select`].
    pub fn merge_loaders(&mut self) {
        let before = self.rows.len();
        self.rows.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        self.rows.dedup_by(|row, kept| {
            let is_namesake = row.name == kept.name;
            if is_namesake {
                kept.amount += &row.amount;
                kept.loader = None;
            }
            is_namesake
        });
        self.classes -= before - self.rows.len();
        self.matched_classes -= before - self.rows.len();
    }

    /// Keeps the first `top` rows, in `order`, of the classes that are `wanted`.
    pub fn select(&mut self, wanted: impl Fn(&str) -> bool, order: Order, top: usize) {
        self.keep(wanted);
        self.rows.sort_by_cached_key(|row| {
            let Amount { instances, bytes, .. } = row.amount;
            (Reverse(order.figure(&row.amount)), row.name.clone(), Reverse((bytes.total(), instances)), row.loader)
        });
        self.rows.truncate(top);
    }

    pub(super) fn keep(&mut self, wanted: impl Fn(&str) -> bool) {
        self.rows.retain(|row| wanted(&row.name));
        (self.matched, self.matched_classes) = (sum(&self.rows, self.total.projected.len()), self.rows.len());
    }
}

/// `plain_arrays` were taken out of the tally, as their class alone does not give their size.
fn rows(
    tally: &Tally,
    table: &ClassTable,
    class_class: Option<Id>,
    plain_arrays: &[Array],
    sizes: &[Sizes],
) -> Vec<Row> {
    let row = |name, class: Option<Id>, instances, bytes: &dyn Fn(&Sizes) -> Option<Bytes>| {
        let loader = class.and_then(|class| table.class(class)).map(|class| class.loader).filter(|&id| id != 0);
        Some(Row { name, loader, amount: Amount::on_each(sizes, instances, bytes)? }).filter(|_| instances > 0)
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
    if let Some(class) = class_class {
        rows.extend(row(table.name(class), None, primitive_mirrors + tally.mirrors.len() as u64, &|sizes| {
            let of_classes = tally.mirrors.iter().map(|&id| sizes.mirror(table.class(id)?, table));
            of_classes.chain([Some(sizes.instance(class)?.times(primitive_mirrors))]).sum()
        }));
    }
    for (elements, buckets) in tally.arrays() {
        let plain = plain_arrays.iter().filter(|array| array.elements == elements);
        let count = buckets.iter().map(|bucket| bucket.count).sum::<u64>() + plain.clone().count() as u64;
        rows.extend(row(table.array_name(elements), elements.class(), count, &|sizes| {
            Some(plain.clone().map(|&array| sizes.array_at(array)).chain([sizes.arrays(elements, buckets)]).sum())
        }));
    }
    rows
}

fn sum(rows: &[Row], projections: usize) -> Amount {
    let mut sum = Amount::zero(projections);
    rows.iter().for_each(|row| sum += &row.amount);
    sum
}

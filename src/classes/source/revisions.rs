//! A text that gives a class more than once, as a post does that changes it step by step.

use foldhash::HashMap;

use crate::shape::ClassShape;

/// The classes of a text's units in order, each with its revision of the text. A unit starts a new
/// revision if it changes a class. A class that is only repeated is left out.
pub(super) fn of(units: Vec<Vec<ClassShape>>) -> Vec<(usize, ClassShape)> {
    if units.len() == 1 {
        return units.into_iter().flatten().map(|shape| (0, shape)).collect();
    }
    let mut classes: Vec<(usize, ClassShape)> = Vec::new();
    // The places in `classes` of each name's definitions.
    let mut definitions: HashMap<String, Vec<usize>> = HashMap::default();
    let mut revision = 0;
    for unit in units {
        let latest = |name: &str| definitions.get(name).and_then(|places| places.last()).map(|&at| &classes[at]);
        let changes = |shape: &ClassShape| latest(&shape.name).is_some_and(|(_, earlier)| earlier != shape);
        revision += usize::from(unit.iter().any(changes));
        // The same text gives another layout once a class that it builds on has changed.
        let is_repeat = |shape: &ClassShape| {
            let mut needed = shape.superclass.iter().chain(&shape.loadable_types);
            let builds_on_text = needed.any(|name| definitions.contains_key(name));
            latest(&shape.name)
                .is_some_and(|(then, earlier)| earlier == shape && (*then == revision || !builds_on_text))
        };
        for shape in Vec::from_iter(unit.into_iter().filter(|shape| !is_repeat(shape))) {
            definitions.entry(shape.name.clone()).or_default().push(classes.len());
            classes.push((revision, shape));
        }
    }
    for places in definitions.values().filter(|places| places.len() > 1) {
        for (number, &at) in (1..).zip(places) {
            let count = places.len();
            classes[at]
                .1
                .caveats
                .push(format!("the text gives {count} versions of this class; this is version {number}"));
        }
    }
    classes
}

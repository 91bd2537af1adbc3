//! Random class hierarchies as Java source.

use std::fmt::Write;

const TYPES: [&str; 12] = [
    "boolean",
    "byte",
    "char",
    "short",
    "int",
    "float",
    "long",
    "double",
    "Object",
    "String",
    "int[]",
    "java.util.List<String>",
];
const JDK_PARENTS: [&str; 5] =
    ["Exception", "Thread", "ClassLoader", "java.util.HashMap<String, String>", "java.util.Random"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

pub fn classes(seed: u64, count: usize, contended: &str) -> String {
    let (mut dice, mut source) = (Dice(seed), format!("import {contended};\n"));
    for class in 0..count {
        let parent = match dice.below(100) {
            ..60 if class > 0 => format!("C{}", class - 1 - dice.below(class.min(12))),
            92.. => dice.pick(&JDK_PARENTS).to_owned(),
            _ => "Object".to_owned(),
        };
        let annotation = if dice.below(30) == 0 { "@Contended " } else { "" };
        write!(source, "{annotation}class C{class} extends {parent} {{").unwrap();
        // A group may share its name with a field, which changes its place in the constant pool.
        let annotations: &[&str] = if dice.below(10) == 0 {
            &["", "", "@Contended", "@Contended(\"a\")", "@Contended(\"f0\")"]
        } else {
            &[""]
        };
        for field in 0..dice.pick(&[0, 1, 1, 2, 3, 4, 6, 9]) {
            let (annotation, modifier) =
                (dice.pick(annotations), dice.pick(&["", "", "private", "volatile", "static"]));
            write!(source, " {annotation} {modifier} {} f{field};", dice.pick(&TYPES)).unwrap();
        }
        source.push_str(" }\n");
    }
    source
}

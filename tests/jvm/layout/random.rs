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

/// Value classes and records that hold each other, and ordinary classes that hold them.
pub fn values(seed: u64, count: usize) -> String {
    const BOXES: [&str; 6] = ["Integer", "Long", "Byte", "Character", "java.time.LocalDate", "java.util.OptionalInt"];
    let (mut dice, mut source) = (Dice(seed), String::new());
    for class in 0..count {
        let mut fields = Vec::new();
        for field in 0..dice.pick(&[0, 1, 1, 1, 2, 2, 3, 5]) {
            let type_name = match dice.below(10) {
                ..4 if class > 0 => format!("V{}", dice.below(class)),
                4 | 5 => dice.pick(&BOXES).to_owned(),
                _ => dice.pick(&TYPES).to_owned(),
            };
            fields.push(format!("{type_name} f{field}"));
        }
        let parameters = fields.join(", ");
        let declared: String = fields.iter().map(|field| format!("{field}; ")).collect();
        let assigned: String = (0..fields.len()).map(|field| format!("this.f{field} = f{field}; ")).collect();
        let declaration = match dice.below(6) {
            0 => format!("record V{class}({parameters}) {{}}"),
            1 => format!("class V{class} {{ {declared}}}"),
            2 => format!("value class V{class} {{ {declared}V{class}({parameters}) {{ {assigned}}} }}"),
            _ => format!("value record V{class}({parameters}) {{}}"),
        };
        writeln!(source, "{declaration}").unwrap();
    }
    source
}

//! Java source as people write, save and paste it.

use crate::support::layouts::of_json;
use crate::support::{Run, oopscope, oopscope_with_input};

fn layout(source: impl AsRef<[u8]>, options: &[&str]) -> Run {
    oopscope_with_input(&[&["layout", "-", "--format", "json"], options].concat(), source)
}

fn notes(source: &str, release: &str, class: &str) -> String {
    layout(source, &["--jdk", release, "--class", class]).exits(0).json()["classes"][0]["notes"].to_string()
}

#[test]
fn saved_and_pasted_forms_read_like_the_clean_one() {
    let clean = "class A { // größe\n  int x;\n  long y;\n}\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace(' ', "\u{a0}").into_bytes(),
        format!("\u{feff}{clean}\x1a").into_bytes(),
        format!("```java\n{clean}```\n").into_bytes(),
        clean.replace("int x", r"\u0069nt \uu0078").into_bytes(),
        clean.chars().map(|latin1| latin1 as u8).collect(),
        utf16,
    ];
    for form in forms {
        assert_eq!(of_json(&layout(&form, &[]).exits(0).json())["A"], "24\tA#x@12\tA#y@16", "{form:?}");
    }
}

#[test]
fn a_name_in_another_encoding_needs_that_encoding() {
    let source = b"class A { int gr\xf6\xdfe; }";
    layout(source, &[]).exits(2).says("--encoding");
    layout(source, &["--encoding", "ISO-8859-1"]).exits(0).prints("größe");
}

#[test]
fn records_compact_files_and_bare_fields_are_classes() {
    let source = "import module java.base; record P<T>(int x, T y, long... rest) { static int n; } sealed class Q extends BitSet permits R {}";
    let classes = of_json(&layout(source, &[]).exits(0).json());
    assert_eq!(classes["P"], "24\tP#x@12\tP#y@16\tP#rest@20");
    assert!(classes["Q"].contains("java.util.BitSet#words"));
    assert_eq!(
        of_json(&layout("int x; List<String> y; void main() {}", &[]).exits(0).json())["Snippet"],
        "24\tSnippet#x@12\tSnippet#y@16"
    );
}

#[test]
fn a_snippet_may_be_an_argument() {
    oopscope(&["layout", "class A { int x, y[]; }", "--jdk", "17"]).exits(0).prints("A: 24 bytes");
    oopscope(&["layout", "class A { int x }"]).exits(2).says("Snippet:1:16: syntax error");
}

#[test]
fn syntax_errors_name_the_place() {
    layout("class A {\n  int x\n}", &[]).exits(2).says("standard input:2:8: syntax error: ';' is missing");
    layout("class A { int x; int x; }", &[]).exits(2).says(":1:22: field x is declared twice");
    layout("class A { class B {} class B {} }", &[]).exits(2).says("is declared twice");
    layout("class A {\n int x;\n", &[]).exits(2).says("syntax error");
    layout("", &[]).exits(2).says("no Java class");
    layout("class A extends ArrayList<String> {}", &[]).exits(2).says("import java.util.ArrayList");
}

#[test]
fn what_source_cannot_settle_is_said_at_the_class() {
    let inner = "class A { class B {} }";
    assert!(notes(inner, "21", "A$B").contains("leaves out its unused this$0"));
    assert_eq!(notes(inner, "17", "A$B"), "[]");
    assert!(
        notes("class A extends Missing { class B { void f() { finish(); } } }", "21", "A$B")
            .contains("assuming that it uses this$0")
    );
    assert!(
        notes("@Data class A { int x; class B { int f() { return getX(); } } }", "21", "A$B")
            .contains("assuming that it uses this$0")
    );
    let negated = "class A { void m(long p) { class B { long f(Object o) { if (!(o instanceof Long p)) return p; return 0; } } } }";
    assert!(notes(negated, "21", "A$1B").contains("assuming that it captures p"));
    assert!(
        notes("class A { class B implements other.Marker {} }", "21", "A$B").contains("assuming that it uses this$0")
    );
    assert!(
        notes("class A { void m() { var v = f(); new Object() { Object o = v; }; } }", "17", "A$1")
            .contains("whose type is inferred")
    );
    assert!(
        notes("class A { void m() { final int v = Other.N; new Object() { int o = v; }; } }", "17", "A$1")
            .contains("assuming that it captures v")
    );
    assert!(
        notes("import lombok.*; class A { @Getter(lazy = true) final long x = f(); }", "17", "A")
            .contains("Lombok's @Getter")
    );
    assert!(
        notes("import lombok.Synchronized; class A { @Synchronized void m() {} } class B extends A {}", "17", "B")
            .contains("A: Lombok")
    );
    assert_eq!(notes("import lombok.*; @Data class A { @Getter long x; }", "17", "A"), "[]");
}

#[test]
fn only_the_releases_own_contended_counts() {
    let size = |release| {
        layout(
            "import sun.misc.Contended; class A { @Contended long x; }",
            &["--jdk", release, "-XX:-RestrictContended"],
        )
        .json()["classes"][0]["size"]
            .take()
    };
    assert_eq!([size("8"), size("11")], [280, 24]);
}

#[test]
fn long_code_is_read_and_deep_nesting_is_refused() {
    let chain: String = (1..5000).map(|n| format!("class C{n} extends C{} {{ int f{n}; }}\n", n - 1)).collect();
    assert_eq!(
        layout(format!("class C0 {{}} {chain}"), &["--class", "C4999"]).exits(0).json()["classes"][0]["size"],
        20_008
    );
    oopscope_with_input(&["layout"], format!("class C0 {{}} {chain}")).exits(0).prints("20 of 5,000 classes");
    layout(format!("class A {{ int x = {}1; }}", "1 + ".repeat(50_000)), &[]).exits(0);
    layout(format!("class A {{ {}B x; }}", "a.".repeat(50_000)), &[]).exits(0);
    layout(format!("class A {{}}\n{}", "} < ( class ? [ , ".repeat(50_000)), &[]).exits(2).says("standard input:2:");
    layout("class A { class B { ".repeat(500) + &"}".repeat(1000), &[]).exits(2).says("nested above the limit");
}

fn sizes(source: &str, release: &str) -> Vec<(String, u64)> {
    let report = layout(source, &["--jdk", release]).exits(0).json();
    let classes = report["classes"].as_array().unwrap().iter();
    classes.map(|class| (class["name"].as_str().unwrap().to_owned(), class["size"].as_u64().unwrap())).collect()
}

#[test]
fn a_snippet_is_read_as_people_copy_it() {
    let clean = sizes("class A { int x; }\nclass B extends A { long y; }", "17");
    for snippet in [
        "Here:\n```java\nclass A { int x; }\n```\n| a | b |\n|--|--|\n```java\nclass B extends A { long y; }\n```\n",
        "1 class A {\n2   int x;\n3 }\n4 class B extends A { long y; }\n",
        "A a = new A();\nSystem.out.println(a);\nclass A { int x; }\nclass B extends A { long y; }",
        "class A { int x; }\nclass A { int x; }\nclass B extends A { long y; }",
        "class A { int x; void f() { g(;; } }\nclass B extends A { long y; ... }",
        "public static void main(String[] args) { new A(); }\nclass A { int x; }\nclass B extends A { long y; }",
    ] {
        assert_eq!(sizes(snippet, "17"), clean, "{snippet}");
    }
}

#[test]
fn an_outer_instance_that_only_dead_code_uses_is_left_out() {
    let with = |flag| {
        format!(
            "class O {{ static final boolean ON = {flag}; int n; class I {{ int i; void f() {{ if (ON) n++; }} }} }}"
        )
    };
    assert_eq!([sizes(&with(false), "21")[1].1, sizes(&with(true), "21")[1].1], [16, 24]);
}

#[test]
fn an_expression_names_its_class() {
    oopscope(&["layout", "new Object()"]).exits(0).prints("java.lang.Object: 16 bytes");
    oopscope(&["layout", "new int[5]"]).exits(0).prints("int[5]: 40 bytes");
    oopscope(&["layout", "HashMap<Long,Order>"]).exits(0).says("shallow").says("footprint");
}

#[test]
fn a_sources_jar_is_read() {
    let jar = crate::support::files::zip(&[("p/A.java", b"package p; class A { long x; }")]);
    oopscope_with_input(&["layout", "-"], jar).exits(0).prints("p.A");
}

//! Runs every `console` block of the README and the manual.
//! `TRYCMD=overwrite cargo test --test docs` writes the actual output into them.

#[test]
fn examples_print_what_the_docs_show() {
    // An empty JAVA_HOME and PATH hide the machine's JDK.
    let cases = trycmd::TestCases::new();
    cases.env("COLUMNS", "80").env("JAVA_HOME", "").env("PATH", "").case("README.md").case("docs/*.md");
}

//! The syntax tree, its errors, and the small readers that every part of the walk uses.

use std::ops::{ControlFlow, Range};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::unit::{Annotation, Scope, TypeRef};
use crate::classes::ShapeError;
use crate::classes::outline::Access;

const MAX_SEGMENTS: usize = 256;
/// How far past its first error a file is parsed, to see what the error is.
const ERROR_CONTEXT: usize = 4096;

/// Something wrong at a place in the text.
pub(super) struct Fault {
    pub(super) at: Range<usize>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn at(node: Node, cause: impl Into<String>) -> Self {
        Self { at: node.byte_range(), cause: cause.into() }
    }

    pub(super) fn explain(self, file: &str, text: &str) -> ShapeError {
        const CONTEXT: usize = 50;
        let at = text.floor_char_boundary(self.at.start.min(text.trim_end().len()));
        let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line_end = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let (line, column) = (text[..at].matches('\n').count() + 1, text[line_start..at].chars().count() + 1);

        let shown = text.floor_char_boundary(line_start.max(at.saturating_sub(CONTEXT)))
            ..text.floor_char_boundary(line_end.min(at + CONTEXT));
        let marked = AnnotationKind::Primary.span(at - shown.start..self.at.end.clamp(at, shown.end) - shown.start);
        let snippet = Snippet::source(&text[shown.clone()]).line_start(line).annotation(marked);
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let hint =
            if text[shown].contains('\u{fffd}') { "; if the file is not UTF-8, name its --encoding" } else { "" };
        ShapeError::new(format_args!("{file}:{line}:{column}"), format_args!("{}{hint}\n{excerpt}", self.cause))
    }
}

pub(super) fn parse(text: &str) -> Result<Tree, Fault> {
    let not_loaded = || Fault { at: 0..0, cause: "the Java grammar did not load".to_owned() };
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).map_err(|_| not_loaded())?;
    // Recovering from one error after another takes much time and memory, and only the first is told.
    let mut first_trouble = None;
    let mut stop_after_error = |state: &ParseState| {
        first_trouble = first_trouble.or(state.has_error().then(|| state.current_byte_offset()));
        match first_trouble {
            Some(at) if state.current_byte_offset() > at + ERROR_CONTEXT => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    };
    let options = ParseOptions::new().progress_callback(&mut stop_after_error);
    let whole =
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options));
    let tree = whole.or_else(|| {
        parser.reset();
        let start = parser.parse(&text[..text.floor_char_boundary(first_trouble? + ERROR_CONTEXT)], None);
        start.filter(|tree| tree.root_node().has_error()).or_else(|| parser.parse(text, None))
    });
    let tree = tree.ok_or_else(not_loaded)?;
    if tree.root_node().has_error() { Err(first_error(tree.root_node())) } else { Ok(tree) }
}

fn first_error(root: Node) -> Fault {
    let mut node = root;
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
        node = inner;
    }
    if node.is_missing() {
        let missing = if node.is_named() { "a name".to_owned() } else { format!("'{}'", node.kind()) };
        return Fault::at(node, format!("syntax error: {missing} is missing"));
    }
    if node.end_byte() + 1 >= root.end_byte() && node.end_position().row > node.start_position().row {
        return Fault::at(node, "syntax error: what starts here is not finished at the end of the file");
    }
    Fault::at(node, "syntax error")
}

/// The named children of a node, without comments.
pub(super) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(super) fn part<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// What stands before a declaration's type or keyword.
#[derive(Default)]
pub(super) struct Modifiers<'s> {
    keywords: Vec<&'s str>,
    pub(super) annotations: Vec<Annotation>,
}

impl Modifiers<'_> {
    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keywords.contains(&keyword)
    }

    pub(super) fn access(&self, in_interface: bool) -> Access {
        match () {
            () if self.has("private") => Access::Private,
            () if in_interface || self.has("public") || self.has("protected") => Access::Open,
            () => Access::Package,
        }
    }
}

/// The text that a tree was parsed from.
#[derive(Clone, Copy)]
pub(super) struct Source<'s>(pub(super) &'s str);

impl<'s> Source<'s> {
    pub(super) fn text(self, node: Node) -> &'s str {
        self.0.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's `name`.
    pub(super) fn name(self, node: Node) -> &'s str {
        node.child_by_field_name("name").map_or("", |name| self.text(name))
    }

    /// A qualified name or type as `a.b.C`, without type arguments, annotations and comments.
    pub(super) fn dotted(self, node: Node) -> String {
        let (mut pending, mut segments) = (vec![node], Vec::new());
        while let Some(node) = pending.pop() {
            match node.kind() {
                "type_arguments" | "annotation" | "marker_annotation" | "dimensions" => {}
                _ if node.named_child_count() == 0 => segments.push(self.text(node)),
                _ => pending.extend(parts(node).into_iter().rev()),
            }
        }
        // No class has a longer name, and resolving one takes time with the square of its length.
        segments.truncate(MAX_SEGMENTS);
        segments.join(".")
    }

    pub(super) fn type_ref(self, mut node: Node, scope: Scope) -> TypeRef {
        if let ("annotated_type", Some(&bare)) = (node.kind(), parts(node).last()) {
            node = bare;
        }
        TypeRef { name: self.dotted(node), dimensions: dimensions(node), scope }
    }

    /// The type of what `declarator` declares: in `int a, b[]` it may add dimensions.
    pub(super) fn declared_type(self, declaration: Node, declarator: Node, scope: Scope) -> Option<TypeRef> {
        let declared = self.type_ref(declaration.child_by_field_name("type")?, scope);
        let added = dimensions(declarator) + usize::from(declaration.kind() == "spread_parameter");
        Some(TypeRef { dimensions: declared.dimensions + added, ..declared })
    }

    pub(super) fn modifiers(self, declaration: Node) -> Modifiers<'s> {
        let mut modifiers = Modifiers::default();
        for node in part(declaration, "modifiers").map(parts).unwrap_or_default() {
            match node.child_by_field_name("name") {
                None => modifiers.keywords.push(self.text(node)),
                Some(name) => {
                    let arguments = node.child_by_field_name("arguments").map(parts).unwrap_or_default();
                    let argument =
                        |node: Node| match (node.child_by_field_name("key"), node.child_by_field_name("value")) {
                            (Some(key), Some(value)) => (self.text(key).to_owned(), self.text(value).to_owned()),
                            _ => ("value".to_owned(), self.text(node).to_owned()),
                        };
                    modifiers.annotations.push(Annotation {
                        name: self.dotted(name),
                        arguments: arguments.into_iter().map(argument).collect(),
                    });
                }
            }
        }
        modifiers
    }
}

pub(super) fn dimensions(node: Node) -> usize {
    let brackets = |group: Node| group.children(&mut group.walk()).filter(|token| token.kind() == "[").count();
    node.children_by_field_name("dimensions", &mut node.walk()).map(brackets).sum()
}

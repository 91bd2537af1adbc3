//! Finds the Java in a post: Markdown, or the text of a web page with a program's output in it.

use std::ops::Range;

use super::lexer::{Kind, Lexer, Token};

/// A stretch of a post that holds code.
pub(super) struct Block {
    pub(super) range: Range<usize>,
    /// Whether its fence says that it is Java.
    pub(super) is_labelled: bool,
}

const FENCES: [&str; 2] = ["```", "~~~"];
/// What authors put on a fence when they name no language.
const NO_LANGUAGE: [&str; 5] = ["", "text", "txt", "plain", "plaintext"];
const JAVA: [&str; 2] = ["java", "jshell"];
/// Every JOL table has a row with these words.
pub(super) const JOL_ROW: &str = "object header";

/// Whether the text has, outside comments and literals, what only a post has: a fence, a heading or a JOL table.
pub(super) fn is_post(text: &str, tokens: &[Token]) -> bool {
    tokens.iter().any(|token| {
        let rest = || &text[token.range().start..];
        let starts_line = || text[..token.range().start].trim_end_matches([' ', '\t']).ends_with('\n');
        match token.kind {
            Kind::Symbol(b'`' | b'~') => FENCES.iter().any(|fence| rest().starts_with(fence)),
            Kind::Symbol(b'#') => token.range().start == 0 || starts_line(),
            Kind::Word if token.range().len() == "object".len() => rest().starts_with(JOL_ROW),
            // Prose such as `lib/*` opens a comment that hides the rest.
            Kind::Unfinished => {
                rest().contains(JOL_ROW) || FENCES.iter().any(|fence| rest().contains(&format!("\n{fence}")))
            }
            _ => false,
        }
    })
}

/// The lines of a stretch of text, without their ends.
fn lines(text: &str, stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[stretch.clone()].split_inclusive('\n').scan(stretch.start, |start, line| {
        let range = *start..*start + line.trim_end_matches('\n').len();
        *start += line.len();
        Some(range)
    })
}

/// The blocks of a post that may be Java: fenced ones, and declarations among the prose.
pub(super) fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut prose_from = 0;
    let mut all_lines = lines(text, 0..text.len());
    while let Some(opening) = all_lines.next() {
        let Some((fence, language)) = opening_fence(&text[opening.clone()]) else { continue };
        blocks.extend(declarations_in(text, prose_from..opening.start));
        let closing = all_lines.find(|line| text[line.clone()].trim_end().ends_with(fence));
        // The fence may close on the last line of code.
        let end = closing
            .as_ref()
            .map_or(text.len(), |line| line.start + text[line.clone()].trim_end().trim_end_matches(['`', '~']).len());
        let (range, is_labelled) = (opening.end..end, JAVA.contains(&language.as_str()));
        prose_from = closing.map_or(text.len(), |line| line.end);
        if !is_labelled && !NO_LANGUAGE.contains(&language.as_str()) {
            continue;
        }
        if text[range.clone()].contains(JOL_ROW) && is_post(text, &Vec::from_iter(Lexer::new(text, range.clone()))) {
            blocks.extend(declarations_in(text, range));
        } else if has_code(text, range.clone()) {
            blocks.push(Block { range, is_labelled });
        }
    }
    blocks.extend(declarations_in(text, prose_from..text.len()));
    blocks
}

/// The fence that a line opens, and the language that it names.
fn opening_fence(line: &str) -> Option<(&str, String)> {
    let line = line.trim_start();
    let mark = FENCES.iter().find(|fence| line.starts_with(*fence))?.chars().next()?;
    let label = line.trim_start_matches(mark);
    let language = label.trim_start_matches([' ', '{', '.']).split(|c: char| !c.is_alphanumeric()).next()?;
    // With the mark again in the line, it is code within a sentence.
    (!label.contains(mark)).then(|| (&line[..line.len() - label.len()], language.to_lowercase()))
}

/// Whether a line ends as lines of Java do. Those of a program's output do not.
fn has_code(text: &str, stretch: Range<usize>) -> bool {
    lines(text, stretch).any(|line| {
        Lexer::new(text, line).last().is_some_and(|last| matches!(last.kind, Kind::Symbol(b';' | b'{' | b'}')))
    })
}

pub(super) fn declares_class(text: &str, block: &Block) -> bool {
    lines(text, block.range.clone()).any(|line| end_of_class(text, line, block.range.end).is_some())
}

/// The packages, imports and classes that start lines of prose.
fn declarations_in(text: &str, prose: Range<usize>) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut annotated_from = None;
    for line in lines(text, prose.clone()) {
        if blocks.last().is_some_and(|last| line.start < last.range.end) {
            continue;
        }
        let code = without_line_number(&text[line.clone()]).trim();
        let is_header = ["package ", "import "].iter().any(|word| code.starts_with(word)) && code.ends_with(';');
        let end = if is_header { Some(line.end) } else { end_of_class(text, line.clone(), prose.end) };
        let start = annotated_from.take().unwrap_or(line.start);
        match (end, blocks.last_mut()) {
            (Some(end), Some(last)) if text[last.range.end..start].trim().is_empty() => last.range.end = end,
            (Some(end), _) => blocks.push(Block { range: start..end, is_labelled: true }),
            (None, _) => annotated_from = code.starts_with('@').then_some(start),
        }
    }
    blocks
}

/// Where the class ends that `line` starts, if it starts one.
fn end_of_class(text: &str, line: Range<usize>, limit: usize) -> Option<usize> {
    const BEFORE_NAME: [&str; 4] = ["class", "record", "enum", "interface"];
    const MODIFIERS: [&str; 8] = ["public", "protected", "private", "static", "final", "abstract", "sealed", "value"];
    let start = line.end - without_line_number(&text[line.clone()]).len();
    let is_modifier = |word: &&str| MODIFIERS.contains(word) || word.starts_with('@');
    let keyword = text[start..line.end].split_whitespace().find(|word| !is_modifier(word))?;
    if !BEFORE_NAME.contains(&keyword) {
        return None;
    }
    // A sentence may start with "class", but its next words are not those of a declaration.
    let mut tokens = Lexer::new(text, start..limit).skip_while(|token| &text[token.range()] != keyword).skip(1);
    tokens.next().filter(|name| name.kind == Kind::Word)?;
    let next = tokens.next()?;
    let goes_on = matches!(&text[next.range()], "{" | "<" | "extends" | "implements" | "permits")
        || (keyword == "record" && next.kind == Kind::Symbol(b'('));
    let header_end = lines(text, next.range().start..limit).take(3).last()?.end;
    if !goes_on || !text[next.range().start..header_end].contains('{') {
        return None;
    }
    let mut depth = 0_usize;
    let closes = |token: &Token| {
        depth += usize::from(token.kind == Kind::Symbol(b'{'));
        depth = depth.saturating_sub(usize::from(token.kind == Kind::Symbol(b'}')));
        token.kind == Kind::Symbol(b'}') && depth == 0
    };
    let brace = std::iter::once(next).chain(tokens).find(closes);
    // What else is on its last line is code too.
    Some(brace.and_then(|brace| lines(text, brace.range().start..limit).next()).map_or(limit, |line| line.end))
}

/// A line without the `12`, `12.`, `12:` or `12 |` that starts it.
fn without_line_number(line: &str) -> &str {
    let numbered = line.trim_start();
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() == numbered.len() {
        return line;
    }
    let separated = rest.trim_start().strip_prefix(['|', '│', ':']);
    separated.or(rest.strip_prefix(['.', ')']).filter(|_| !rest.starts_with("..."))).unwrap_or(rest)
}

/// The text with the line numbers of its blocks blanked, so that all else keeps its place; `None` if it has none.
pub(super) fn without_line_numbers(text: &str, blocks: &[Block]) -> Option<String> {
    // No Java starts with a digit.
    let is_numbered = |block: &&Block| text[block.range.clone()].trim_start().starts_with(|c: char| c.is_ascii_digit());
    let mut numbered = blocks.iter().filter(is_numbered).peekable();
    numbered.peek()?;
    let mut blanked = String::with_capacity(text.len());
    for line in numbered.flat_map(|block| lines(text, block.range.clone())) {
        blanked.push_str(&text[blanked.len()..line.start]);
        blanked.extend(std::iter::repeat_n(' ', line.len() - without_line_number(&text[line]).len()));
    }
    blanked.push_str(&text[blanked.len()..]);
    Some(blanked)
}

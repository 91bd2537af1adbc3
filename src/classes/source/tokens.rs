//! The tokens of one piece of source, with each bracket's partner and the places where classes are declared.

use std::ops::Range;

use super::fault::Fault;
use super::lexer::{Kind, Token};

/// Places in [`Tokens`].
pub(super) type Span = Range<usize>;

const NO_PARTNER: u32 = u32::MAX;

const MODIFIERS: [&str; 10] =
    ["public", "protected", "private", "static", "final", "abstract", "strictfp", "sealed", "non", "value"];

pub(super) struct Tokens<'s> {
    text: &'s str,
    tokens: Vec<Token>,
    /// For each opening bracket, its closing one. Every brace has a partner, but a parenthesis may not.
    partners: Vec<u32>,
    /// The opening braces of class bodies, in order. Those of enum constants are not among them.
    class_bodies: Vec<usize>,
    /// Where `public`, `protected` and `private` stand, in order.
    access_modifiers: Vec<usize>,
}

impl<'s> Tokens<'s> {
    pub(super) fn new(text: &'s str, tokens: Vec<Token>) -> Result<Self, Fault> {
        let partners = vec![NO_PARTNER; tokens.len()];
        let mut tokens = Self { text, tokens, partners, class_bodies: Vec::new(), access_modifiers: Vec::new() };
        tokens.pair_brackets()?;
        tokens.find_declarations();
        Ok(tokens)
    }

    fn pair_brackets(&mut self) -> Result<(), Fault> {
        let mut open: Vec<usize> = Vec::new();
        for at in 0..self.len() {
            let opener = match self.tokens[at].kind {
                Kind::Symbol(b'{' | b'(') => {
                    open.push(at);
                    continue;
                }
                Kind::Symbol(b')') => open.pop_if(|last| self.is(*last, b'(')),
                Kind::Symbol(b'}') => {
                    let brace = std::iter::from_fn(|| open.pop()).find(|&last| self.is(last, b'{'));
                    Some(brace.ok_or_else(|| self.fault(at, "syntax error: this '}' closes nothing"))?)
                }
                Kind::Unfinished => return Err(self.fault(at, "syntax error: what starts here is never closed")),
                _ => continue,
            };
            if let Some(opener) = opener {
                self.partners[opener] = at as u32;
            }
        }
        // A snippet may trail off with `...`, and its closing braces are then among what is left out.
        let trailing = self.tokens.last().copied().filter(|last| last.kind == Kind::Ellipsis);
        open.retain(|&at| self.is(at, b'{'));
        for brace in open.into_iter().rev() {
            let last = trailing.ok_or_else(|| self.fault(brace, "syntax error: this '{' is never closed"))?;
            self.partners[brace] = self.len() as u32;
            self.tokens.push(last.implied_brace());
        }
        Ok(())
    }

    fn find_declarations(&mut self) {
        // A header is searched once, however many keywords a broken one has.
        let mut searched = 0;
        for at in 0..self.len() {
            match self.word(at) {
                "public" | "protected" | "private" => self.access_modifiers.push(at),
                "new" => self.class_bodies.extend(self.anonymous_body(at)),
                "class" | "interface" | "enum" | "record" if at >= searched && self.declares_class(at) => {
                    searched = self.outermost(at..self.len()).find(|&at| self.is_any(at, b"{;}")).unwrap_or(self.len());
                    // A declaration that has lost its body still marks the code around it as one to parse.
                    self.class_bodies.push(if self.is(searched, b'{') { searched } else { at });
                }
                _ => {}
            }
        }
        self.class_bodies.sort_unstable();
    }

    /// The body of the class that the `new` at `keyword` declares, if any.
    fn anonymous_body(&self, keyword: usize) -> Option<usize> {
        let is_in_type = |at: usize| self.is_any(at, b".<>,?@[]") || !matches!(self.word(at), "" | "new");
        let mut arguments = (keyword + 1..self.len()).find(|&at| !is_in_type(at))?;
        while self.is(arguments, b'(') && self.is_annotation_name(arguments - 1) {
            arguments = (self.after(arguments)..self.len()).find(|&at| !is_in_type(at))?;
        }
        if !self.is(arguments, b'(') || self.is_before(keyword, b':') && self.is_before(keyword - 1, b':') {
            return None;
        }
        match self.partner(arguments) {
            Some(close) => Some(close + 1).filter(|&body| self.is(body, b'{')),
            // Where the arguments are not closed, a brace in the same statement may be a body.
            None => (arguments..self.len())
                .find(|&at| self.is_any(at, b"{;}") || self.word(at) == "new")
                .filter(|&at| self.is(at, b'{')),
        }
    }

    /// Whether this is the last word of `@a.b.C`.
    pub(super) fn is_annotation_name(&self, mut at: usize) -> bool {
        while self.is_before(at, b'.') && at >= 2 {
            at -= 2;
        }
        self.is_before(at, b'@')
    }

    /// Whether this is the keyword of a declaration, and not that of `A.class` or a variable called `record`.
    pub(super) fn declares_class(&self, at: usize) -> bool {
        match self.word(at) {
            "class" | "interface" | "enum" => !self.is_before(at, b'.'),
            "record" => self.is_word(at + 1) && self.is_any(at + 2, b"(<"),
            _ => false,
        }
    }

    /// The keyword of the class whose modifiers and annotations go on at `at`.
    pub(super) fn class_keyword_from(&self, mut at: usize) -> Option<usize> {
        /// No declaration has more, and the search must not grow with the text.
        const MOST_TOKENS: usize = 100;
        for _ in 0..MOST_TOKENS {
            if self.declares_class(at) {
                return Some(at);
            }
            let is_in_annotation = self.is_any(at, b"@.")
                || (self.is_word(at) && self.is_annotation_name(at))
                || (self.is(at, b'(') && at > 0 && self.is_annotation_name(at - 1));
            if !(is_in_annotation || self.is(at, b'-') || MODIFIERS.contains(&self.word(at))) {
                break;
            }
            at = self.after(at);
        }
        None
    }

    /// Whether this is the `value` of `value class` or `value record`. Elsewhere it is a name.
    pub(super) fn is_value_modifier(&self, at: usize) -> bool {
        self.word(at) == "value"
            && !self.is_annotation_name(at)
            && !self.is(at + 1, b'.')
            && self.class_keyword_from(at + 1).is_some_and(|keyword| matches!(self.word(keyword), "class" | "record"))
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    /// Where a token is in the text; past the last one, the end of that.
    pub(super) fn range(&self, at: usize) -> Range<usize> {
        let end = || self.tokens.last().map_or(0, |last| last.range().end);
        self.tokens.get(at).map_or_else(|| end()..end(), |token| token.range())
    }

    pub(super) fn text(&self, at: usize) -> &'s str {
        &self.text[self.range(at)]
    }

    /// The text of a name or keyword; empty for any other token.
    pub(super) fn word(&self, at: usize) -> &'s str {
        if self.is_word(at) { self.text(at) } else { "" }
    }

    pub(super) fn word_before(&self, at: usize) -> &'s str {
        at.checked_sub(1).map_or("", |before| self.word(before))
    }

    pub(super) fn is_word(&self, at: usize) -> bool {
        self.kind(at) == Some(Kind::Word)
    }

    pub(super) fn is(&self, at: usize, symbol: u8) -> bool {
        self.kind(at) == Some(Kind::Symbol(symbol))
    }

    pub(super) fn is_any(&self, at: usize, symbols: &[u8]) -> bool {
        matches!(self.kind(at), Some(Kind::Symbol(symbol)) if symbols.contains(&symbol))
    }

    pub(super) fn is_before(&self, at: usize, symbol: u8) -> bool {
        at > 0 && self.is(at - 1, symbol)
    }

    /// Whether a type can end with this token.
    pub(super) fn can_end_type(&self, at: usize) -> bool {
        self.is_word(at) || self.is(at, b']') || (self.is(at, b'>') && !self.is_before(at, b'-'))
    }

    pub(super) fn partner(&self, opener: usize) -> Option<usize> {
        self.partners.get(opener).filter(|&&partner| partner != NO_PARTNER).map(|&partner| partner as usize)
    }

    /// The place after this token, or after the brackets that it opens.
    pub(super) fn after(&self, at: usize) -> usize {
        self.partner(at).unwrap_or(at) + 1
    }

    /// What is between this bracket and its partner.
    pub(super) fn inside(&self, opener: usize) -> Span {
        opener + 1..self.partner(opener).unwrap_or(opener + 1)
    }

    /// The tokens of `span` that are in no brackets within it; of a pair of brackets, the opening one.
    pub(super) fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.after(at))).take_while(move |&at| at < span.end)
    }

    pub(super) fn is_class_body(&self, brace: usize) -> bool {
        self.class_bodies.binary_search(&brace).is_ok()
    }

    pub(super) fn has_class(&self, span: Span) -> bool {
        first_in(&self.class_bodies, span).is_some()
    }

    pub(super) fn access_modifier_in(&self, span: Span) -> Option<usize> {
        first_in(&self.access_modifiers, span)
    }

    pub(super) fn fault(&self, at: usize, cause: &str) -> Fault {
        Fault { at: self.range(at), cause: cause.to_owned() }
    }
}

fn first_in(sorted: &[usize], span: Span) -> Option<usize> {
    sorted.get(sorted.partition_point(|&at| at < span.start)).copied().filter(|&at| at < span.end)
}

//! Makes a [`Document`] of a tree, and decides which item each comment belongs to.

use std::borrow::Cow;
use std::ops::Range;

use super::{Bracket, Comment, Content, Document, Group, Item};
use crate::lexer::{TokenKind, line_breaks, word_length};
use crate::{Form, SyntaxNode, Tree};

impl<'a> Document<'a> {
    /// The document of a tree that is well formed. `spell` gives the text of each scalar, be it a key or a value.
    pub fn new(tree: &'a Tree, spell: impl Fn(SyntaxNode<'a>) -> Cow<'a, str>) -> Self {
        // Going backwards, a value's children are done before it, and lie on top of `done` with the first uppermost.
        let mut done = Vec::new();
        for index in (0..tree.nodes.len() as u32).rev() {
            let node = SyntaxNode { tree, index };
            let content = if node.is_scalar() { Content::Word(spell(node)) } else { group(node, &mut done) };
            done.push(content);
        }
        let root = tree.root().with_some().bytes();
        let (lead, mut tail) = (Trivia::new(tree, 0..root.start), Trivia::new(tree, root.end..tree.text.len()));
        let before = lead.comments.into_iter().chain(after_name(tree.root().with_some())).collect();
        let item = Item { before, gap: lead.gap, key: None, value: done.remove(0), after: tail.take_same_line() };
        let carriage_returns = tree.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        Self { item, end: tail.comments, carriage_returns }
    }
}

fn group<'a>(node: SyntaxNode<'a>, done: &mut Vec<Content<'a>>) -> Content<'a> {
    let (tree, source, interior) = (node.tree, node.source(), node.interior());
    let bracket = match node.form() {
        Form::List => Bracket::Square,
        Form::Map => Bracket::Curly,
        _ => Bracket::Round,
    };
    let mut group = Group::new(source[..word_length(source)].into(), bracket);
    group.one_line = !tree.text[interior.clone()].contains('\n');
    let mut children = node.written_children().map(|child| (child, done.pop().expect("each child is done"))).peekable();
    let mut trivia = Trivia::new(tree, interior.start..children.peek().map_or(interior.end, |it| it.0.bytes().start));
    group.spread = trivia.first_break.is_some();
    if group.spread {
        group.opening = trivia.take_same_line();
    }
    while let Some((mut child, value)) = children.next() {
        let mut item = Item { before: trivia.comments, gap: trivia.gap, ..Item::new(None, value) };
        // Comments in odd places, after a key or between a name and its parenthesis, move above the item.
        if let Some((next, value)) = children.next_if(|_| node.is_keyed()) {
            item.key = Some(match std::mem::replace(&mut item.value, value) {
                Content::Word(word) => word,
                Content::Group(_) => child.source().into(),
            });
            item.before.extend(Trivia::new(tree, child.bytes().end..next.bytes().start).comments);
            child = next;
        }
        item.before.extend(after_name(child));
        let next = children.peek().map(|(next, _)| next.bytes().start);
        trivia = Trivia::new(tree, child.bytes().end..next.unwrap_or(interior.end));
        // In `a, /* note */ b` the note is about `b`.
        if let Some(count) = trivia.last_line_comma.filter(|_| next.is_some()) {
            trivia.first_break = Some(trivia.first_break.unwrap_or(count));
        }
        item.after = trivia.take_same_line();
        group.items.push(item);
    }
    group.closing = trivia.comments;
    group.measured()
}

/// The comments between a name and its parenthesis.
fn after_name(node: SyntaxNode<'_>) -> Vec<Comment<'_>> {
    let name_end = node.bytes().start + word_length(node.source());
    if node.is_scalar() { Vec::new() } else { Trivia::new(node.tree, name_end..node.interior().start - 1).comments }
}

/// The white space, comments and punctuation between two values.
#[derive(Default)]
struct Trivia<'a> {
    comments: Vec<Comment<'a>>,
    /// How many comments come before the first line break, if there is one.
    first_break: Option<usize>,
    /// How many come before the comma, if there is one with no line break after it.
    last_line_comma: Option<usize>,
    /// Whether it ends with an empty line.
    gap: bool,
}

impl<'a> Trivia<'a> {
    fn new(tree: &'a Tree, bytes: Range<usize>) -> Self {
        let (mut trivia, mut done, mut tokens) = (Self::default(), bytes.start, tree.tokens(bytes.clone()));
        loop {
            let token = tokens.next();
            let breaks = line_breaks(&tree.text[done..token.map_or(bytes.end, |token| token.start)]);
            if breaks > 0 {
                trivia.first_break.get_or_insert(trivia.comments.len());
                trivia.last_line_comma = None;
            }
            trivia.gap = breaks > 1;
            let Some(token) = token else { return trivia };
            let text = tree.text[token.bytes()].trim_end();
            match token.kind {
                TokenKind::Comment => trivia.comments.push(Comment { text: text.into(), gap: trivia.gap }),
                TokenKind::Comma => trivia.last_line_comma = Some(trivia.comments.len()),
                _ => {}
            }
            done = token.end;
        }
    }

    fn take_same_line(&mut self) -> Vec<Comment<'a>> {
        self.comments.drain(..self.first_break.unwrap_or(self.comments.len())).collect()
    }
}

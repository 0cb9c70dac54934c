//! Random edits do to a file what they do to a plain tree of its values, and lose no comment.

use etho_syntax::edit::{self, HOLE};
use etho_syntax::{Form, Notation, SyntaxNode, Tree, apply};
use fastrand::Rng;

use crate::{parse, pick};

/// A scalar's text or a group's name and brackets, and what is inside.
#[derive(Clone, Debug, PartialEq)]
struct Plain(String, Vec<Plain>);

/// The plain tree of `node`, in which `change` may alter each part after those inside it.
fn plain<'a>(node: SyntaxNode<'a>, change: &dyn Fn(SyntaxNode<'a>, &mut Plain)) -> Plain {
    let head = &node.tree().text[node.head().bytes()];
    let head =
        if matches!(node.form(), Form::Tuple | Form::Struct) { format!("{}()", node.name()) } else { head.into() };
    let mut result = Plain(head, node.children().map(|child| plain(child, change)).collect());
    change(node, &mut result);
    result
}

fn unchanged(node: SyntaxNode) -> Plain {
    plain(node, &|_, _| {})
}

fn comments(tree: &Tree, bytes: std::ops::Range<usize>) -> Vec<&str> {
    let mut comments = Vec::from_iter(tree.comments(bytes).map(|bytes| tree.text[bytes].trim_end()));
    comments.sort_unstable();
    comments
}

fn is_keyed(node: SyntaxNode) -> bool {
    matches!(node.form(), Form::Map | Form::Struct)
}

/// Makes one edit, checks it, and gives the new text. There is none if the edit does not apply.
fn edit_once(text: &str, notation: Notation, rng: &mut Rng) -> Option<String> {
    let tree = parse(text, notation);
    let is_key = |node: &SyntaxNode| node.parent().is_some_and(|parent| parent.entries().any(|(key, _)| key == *node));
    let nodes = Vec::from_iter(tree.root().descendants());
    let groups = Vec::from_iter(nodes.iter().copied().filter(|it| is_keyed(*it) || it.form() == Form::List));
    groups.first()?;
    let (node, target) = (Some(pick(rng, &nodes)).filter(|node| !is_key(node))?, pick(rng, &groups));
    let (parent, width) = (node.parent()?, |group| 1 + usize::from(is_keyed(group)));
    let from = parent.children().position(|child| child == node)? + 1 - width(parent);
    let (entry, position) = (from..from + width(parent), rng.usize(..=target.children().count() / width(target)));
    let at = position * width(target);
    let leaf = |text: &str| Plain(text.to_owned(), Vec::new());
    let at_node = |place: SyntaxNode, change: &dyn Fn(&mut Plain)| {
        plain(tree.root(), &|node, plain| {
            if node == place {
                change(plain)
            }
        })
    };
    // The stretch in which comments may go with what is removed.
    let mut dropped = 0..0;
    let (edits, expected) = match rng.u8(..7) {
        0 => {
            let new = [leaf("\"new\""), leaf("1")];
            let edits = edit::insert(target, position, if is_keyed(target) { "\"new\": 1" } else { "\"new\"" });
            (edits.unwrap(), at_node(target, &|it| _ = it.1.splice(at..at, new[..width(target)].to_vec())))
        }
        1 if parent.form() != Form::Tuple => {
            let before = from.checked_sub(1).map_or(parent.bytes().start, |at| parent.item(at).bytes().end);
            dropped = before..parent.children().nth(entry.end).map_or(parent.bytes().end, |next| next.bytes().start);
            (edit::remove(node).unwrap(), at_node(parent, &|it| _ = it.1.drain(entry.clone())))
        }
        2 | 3 if parent.form() != Form::Tuple => {
            let moved = unchanged(parent).1[entry.clone()].to_vec();
            let expected = plain(tree.root(), &|node, it| {
                if node == parent {
                    it.1[entry.clone()].fill(leaf("gone"));
                }
                if node == target {
                    _ = it.1.splice(at..at, moved.clone());
                }
                it.1.retain(|child| child.0 != "gone");
            });
            (edit::move_to(node, target, position)?, expected)
        }
        4 => {
            let edits = edit::wrap(node, &format!("[1, {HOLE}]")).unwrap();
            (edits, at_node(node, &|it| *it = Plain("[".into(), vec![leaf("1"), it.clone()])))
        }
        5 if !parent.is_root() => (edit::unwrap(parent, node).unwrap(), at_node(parent, &|it| *it = unchanged(node))),
        6 if is_keyed(target) && target.written("added").is_none() => {
            let new = [leaf(&notation.name("added")), Plain("[".into(), vec![leaf("1")])];
            (edit::add_declaration(target, "added", "1", &[]).unwrap(), at_node(target, &|it| it.1.extend(new.clone())))
        }
        _ => return None,
    };
    let new = apply(text, &edits).unwrap_or_else(|| panic!("{edits:?} overlap in\n{text}"));
    let context = format!("{edits:?} in\n{text}\ngive\n{new}");
    let after = Tree::parse(0, new.as_str().into(), notation).unwrap_or_else(|error| panic!("{error}: {context}"));
    assert!(unchanged(after.root()) == expected, "{context}");
    let (mut lost, mut may_go) = (comments(&tree, 0..text.len()), comments(&tree, dropped));
    for kept in comments(&after, 0..new.len()) {
        lost.remove(lost.iter().position(|comment| *comment == kept).expect(&context));
    }
    for comment in lost {
        may_go.remove(may_go.iter().position(|other| *other == comment).expect(&context));
    }
    // An edit touches no value but the one that it is about, and the end of each line stays as the file has it.
    let is_touched = |it: &&SyntaxNode| {
        edits.iter().any(|edit| edit.bytes.start < it.bytes().end && it.bytes().start < edit.bytes.end)
    };
    let mut touched = nodes.iter().filter(|it| it.children().next().is_none() && **it != target).filter(is_touched);
    assert!(touched.all(|it| parent.bytes().contains(&it.bytes().start)), "{context}");
    assert!(!text.contains('\r') || new.matches('\r').count() == new.matches('\n').count(), "{context}");
    Some(new)
}

/// A value with comments and line breaks anywhere.
fn untidy(rng: &mut Rng, notation: Notation, depth: u8) -> String {
    let space = |rng: &mut Rng| match rng.u8(..14) {
        0 => format!("// {}, ]\n", rng.u16(..)),
        1 => format!("/* {} */", rng.u16(..)),
        2 => format!("\n  // {}\n  ", rng.u16(..)),
        3 => format!("/* {}\n */", rng.u16(..)),
        4..8 => pick(rng, &["\n", "\n    ", "\n\n\t", " "]).to_owned(),
        _ => String::new(),
    };
    let kinds = if notation == Notation::Ron { 5 } else { 2 };
    let (name, open, close) =
        [("", '[', ']'), ("", '{', '}'), ("N", '(', ')'), ("", '(', ')'), ("Some", '(', ')')][rng.usize(..kinds)];
    if depth == 0 {
        return pick(rng, &["1", "true", "\"// a, b\"", "[]"]).to_owned();
    }
    let items = (0..if name == "Some" { 1 } else { rng.u8(..4) }).map(|index| {
        let key = if open == '{' || name == "N" { format!("\"k{index}\"{}:", space(rng)) } else { String::new() };
        let depth = rng.u8(..depth);
        format!("{}{key}{}{}{}", space(rng), space(rng), untidy(rng, notation, depth), space(rng))
    });
    let items = Vec::from_iter(items).join(",");
    let comma = if items.is_empty() || rng.bool() { "" } else { "," };
    format!(
        "{name}{}{open}{items}{comma}{}{close}",
        if name.is_empty() { String::new() } else { space(rng) },
        space(rng)
    )
}

fn edit_often(mut text: String, notation: Notation, rng: &mut Rng, attempts: usize) -> usize {
    if rng.u8(..4) == 0 {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    (0..attempts).filter(|_| edit_once(&text, notation, rng).map(|new| text = new).is_some()).count()
}

#[test]
fn in_files_with_comments_anywhere() {
    let made = (0..1500).map(|seed| {
        let (mut rng, notation) = (Rng::with_seed(seed), if seed % 2 == 0 { Notation::Ron } else { Notation::Json });
        edit_often(format!("[{}, {{}}]", untidy(&mut rng, notation, 4)), notation, &mut rng, 12)
    });
    assert!(made.sum::<usize>() > 5000);
}

#[test]
fn in_the_examples() {
    let mut made = [0, 0];
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../behaviors")).unwrap().flatten() {
        let notation = match file.path().extension().and_then(|it| it.to_str()) {
            Some("ron") => Notation::Ron,
            Some("json") => Notation::Json,
            _ => continue,
        };
        let text = std::fs::read_to_string(file.path()).unwrap();
        made[notation as usize] += edit_often(text.clone(), notation, &mut Rng::with_seed(text.len() as u64), 100);
    }
    assert!(made[0] > 300 && made[1] > 20, "{made:?}");
}

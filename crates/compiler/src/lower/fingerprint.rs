//! What tells one node from another across edits: its label, and a hash of its own expressions.

use std::fmt::{self, Write};

use etho_format::Part;

use crate::ir::{Behavior, Expr, ExprKind, Keyword, Literal, Node, NodeKind, Type};

/// The name that the source gives a node. A kind that is stored as another kind's part is told apart by its keyword.
pub(super) fn label(source: &Behavior, node: &Node) -> String {
    if let NodeKind::Action(action, _) = node.kind {
        return source.actions[action as usize].name.clone();
    }
    if let NodeKind::Claim { token, .. } = node.kind {
        return source.tokens[token as usize].name.clone();
    }
    let facts = node.kind.facts();
    let keyword = format!("{:?}", facts.keyword);
    let has_own_part = facts.keyword == Keyword::Do || format!("{:?}", facts.part) == keyword;
    facts.name.map_or(if has_own_part { String::new() } else { keyword }, String::from)
}

/// Hashes expressions by the names in them, so that declaring something else changes nothing. None give zero.
pub(super) fn hash<'a>(source: &Behavior, expressions: impl IntoIterator<Item = &'a Expr>) -> u32 {
    const BASIS: u32 = 0x811c_9dc5;
    let mut hasher = Fnv(BASIS);
    // Writing to the hasher cannot fail.
    let _ = expressions.into_iter().try_for_each(|expr| spell(source, expr, &mut hasher));
    hasher.0 ^ BASIS
}

/// Hashes parts by all that a reload could change in them, but not by where their cells lie.
pub(super) fn of_parts(parts: &[Part]) -> u32 {
    let mut hasher = Fnv(0);
    for part in parts {
        let depth = part.parent.wrapping_sub(parts[0].parent);
        let _ = write!(hasher, "{} {} {} {depth};", part.kind as u8, part.label, part.fingerprint);
        let _ =
            part.cells.iter().try_for_each(|cell| write!(hasher, "{} {};", cell.name, cell.ty.words() * cell.count));
    }
    hasher.0
}

fn spell(source: &Behavior, expr: &Expr, out: &mut Fnv) -> fmt::Result {
    use ExprKind::*;
    match (&*expr.kind, expr.ty) {
        (Literal(self::Literal::Variant(variant)), Type::Enum(index)) => {
            out.write_str(&source.enums[index as usize][*variant as usize])
        }
        (Literal(literal), _) => write!(out, "{literal:?}"),
        (Key(key) | Len(key) | Index(key, _), _) => out.write_str(&source.keys[*key as usize].name),
        (Contains(key, _), _) => write!(out, "in {}", source.keys[*key as usize].name),
        (Record(_), _) => out.write_str("Record"),
        (Held(_), _) => out.write_str("Held"),
        (Local(local), _) => out.write_str(&source.locals[*local as usize].name),
        (Query(query, _), _) => out.write_str(&source.queries[*query as usize].name),
        (Got(event), _) => out.write_str(&source.events[*event as usize].name),
        (Claimed(token, _), _) => out.write_str(&source.tokens[*token as usize].name),
        (Unary(op, _), _) => write!(out, "{op:?}"),
        (Binary(op, ..), _) => write!(out, "{op:?}"),
        (Chain(_, links), _) => links.iter().try_for_each(|(op, _)| write!(out, "{op:?}")),
        (Function(function, _), _) => write!(out, "{function:?}"),
        (Fold { fold, .. }, _) => write!(out, "{fold:?}"),
        (Field(_, field), _) => write!(out, ".{field}"),
        (Now | Dt | SelfEntity, _) => write!(out, "{:?}", expr.kind),
        (Select(..) | Cases(..) | Payload(_) | InState { .. } | RunAnswer { .. } | Start { .. }, _) => {
            out.write_str("?")
        }
    }?;
    expr.operands().into_iter().try_for_each(|operand| spell(source, operand, out))?;
    out.write_str(";")
}

/// FNV-1a. Unlike the standard hasher it is the same in every build.
struct Fnv(u32);

impl Write for Fnv {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Ok(())
    }
}

//! Resolves the nodes that give their child names to read: `Let`, `ForEach` and `Pick`.

use super::Resolver;
use super::measure::string_bytes;
use super::node::float_literal;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::DUPLICATE_NAME;
use crate::ir::{Combine, Expr, ExprKind, Literal, Local, Node, NodeKind, Type, Utility, UtilityOption};
use crate::read::SyntaxNode;
use crate::suggest::excerpt;
use crate::typing::{Binding, Meaning};
use crate::{ast, model};

impl<'a> Resolver<'a> {
    pub(super) fn bind(&mut self, written: &[String], run: &'a model::Node, at: SyntaxNode<'a>) -> NodeKind {
        let (outer, mut bind) = (self.typer.scope.len(), Vec::<(u32, Expr)>::new());
        for (text, at) in written.iter().zip(at.field("bind").items()) {
            let Some((name, value)) = self.typer.parse(text, at, ast::definition) else {
                let name = text.split('=').next().unwrap_or(text).trim().to_owned();
                self.typer.scope.push(Binding { name, meaning: Meaning::Broken });
                continue;
            };
            let (span, value) = (self.typer.at(name.span), self.typer.infer(&value));
            let mut earlier = bind.iter().map(|(local, _)| &self.typer.locals[*local as usize]);
            if let Some(first) = earlier.find(|local| local.name == name.text) {
                let problem = Problem::new(&DUPLICATE_NAME, span, format!("`{}` is bound twice", excerpt(&name.text)));
                self.typer.report(problem.related(first.span, "the first").help("rename one of them"));
            }
            let Some(value) = value else {
                self.typer.scope.push(Binding { name: name.text, meaning: Meaning::Broken });
                continue;
            };
            bind.push((
                self.add_local(Local { name: name.text, list: Local::NO_LIST, filter: None, span }, value.ty),
                value,
            ));
        }
        let run = self.node(run, at.field("run")).into();
        self.typer.scope.truncate(outer);
        NodeKind::Let { bind, run }
    }

    pub(super) fn for_each(&mut self, each: &str, run: &'a model::Node, at: SyntaxNode<'a>) -> Option<NodeKind> {
        let (outer, known, body) = (self.typer.scope.len(), self.typer.problems.len(), at.field("run"));
        let Some(each) = self.each(each, at.field("each")) else {
            self.node(run, body);
            self.typer.scope.truncate(outer);
            return None;
        };
        let element = Local { filter: None, ..self.typer.locals[each.local as usize].clone() };
        let list = &self.typer.behavior.keys[element.list as usize];
        let bytes: u64 = string_bytes(body);
        let (mut locals, mut copies) = (Vec::new(), Vec::<Node>::new());
        // One copy shows all mistakes, and is all that a tree needs that is checked by itself.
        while copies.is_empty()
            || copies.len() < list.capacity? as usize && self.typer.problems.len() == known && !self.typer.detached
        {
            self.typer.scope.truncate(outer);
            locals.push(self.add_local(element.clone(), list.ty));
            copies.push(self.node(run, body));
            self.typer.spend(bytes / BYTES_PER_TERM, at.head());
        }
        self.typer.scope.truncate(outer);
        Some(NodeKind::ForEach { each, locals, copies })
    }

    pub(super) fn pick_one(
        &mut self,
        each: &str,
        (combine, pick): (Combine, model::Pick),
        consider: &'a [model::Consideration],
        run: &'a model::Node,
        at: SyntaxNode<'a>,
    ) -> NodeKind {
        let (outer, zero) = (self.typer.scope.len(), float_literal(0.0, at.span()));
        let each = self.each(each, at.field("each"));
        let option = UtilityOption {
            name: each.iter().map(|each| self.typer.locals[each.local as usize].name.clone()).collect(),
            each,
            keep: false,
            when: None,
            needs: None,
            weight: float_literal(1.0, at.span()),
            rank: Expr::new(ExprKind::Literal(Literal::Int(0)), Type::Int, at.span()),
            cooldown: zero.clone(),
            consider: self.considerations(consider, at.field("consider")),
            run: self.node(run, at.field("run")),
            span: at.field("each").span(),
        };
        self.typer.scope.truncate(outer);
        let ([margin, min_time, retry_after], pick) =
            ([(); 3].map(|()| zero.clone()), self.pick(pick, at.field("pick")));
        NodeKind::Pick(Box::new(Utility { combine, pick, margin, min_time, retry_after, options: vec![option] }))
    }

    /// The locals that are bound around the node in hand, those of the callers of its tree included.
    pub(super) fn bound_locals(&self) -> Vec<(u32, Type)> {
        let local = |it: &Binding| if let Meaning::Element(local, ty) = it.meaning { Some((local, ty)) } else { None };
        self.typer.scope.iter().filter_map(local).collect()
    }

    /// Brings a name into scope. The caller takes it out again.
    fn add_local(&mut self, local: Local, ty: Type) -> u32 {
        let index = self.typer.locals.len() as u32;
        self.typer.scope.push(Binding { name: local.name.clone(), meaning: Meaning::Element(index, ty) });
        self.typer.locals.push(local);
        index
    }
}

/// For counting the text that a `ForEach` copies towards the limit on terms.
const BYTES_PER_TERM: u64 = 4;

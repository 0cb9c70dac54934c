//! The nodes that give their child names to read: `Let`, `ForEach` and `Pick`.

use etho_compiler::ast;
use etho_compiler::model::Node;

use super::agent::{Site, Think};
use super::element::Element;
use super::scope::{Meaning, Scope};
use super::utility::Candidate;
use crate::Status::{self, Failure, Success};
use crate::Value;

impl<'a> Think<'a, '_> {
    pub(super) fn tick_let(&mut self, site: &Site<'a>, bind: &[String], run: &'a Node, is_new: bool) -> Status {
        for (position, text) in bind.iter().enumerate().filter(|_| is_new) {
            let scope = self.bound_scope(site, position);
            let value = self.evaluate(&ast::definition(text).unwrap().1, &scope);
            self.progress(site).values.push(Element::alone(value));
        }
        let child = self.bound_child(site, run);
        self.tick(&child)
    }

    pub(super) fn tick_for_each(&mut self, site: &Site<'a>, each: &str, run: &'a Node, is_new: bool) -> Status {
        if is_new {
            let elements = self.elements(each, &site.scope);
            self.progress(site).values = elements.into_iter().map(|element| Element::alone(element.value)).collect();
        }
        while self.progress(site).child < self.progress(site).values.len() {
            let child = self.bound_child(site, run);
            match self.tick(&child) {
                Success => self.progress(site).child += 1,
                status => return status,
            }
            if self.progress(site).child == 2 {
                self.reach(format_args!("ForEach goes through several"));
            }
        }
        Success
    }

    pub(super) fn tick_pick(&mut self, site: &Site<'a>, is_new: bool) -> Status {
        let Node::Pick { each, combine, pick, consider, run } = site.node else { panic!("it is a `Pick`") };
        if is_new {
            let mut candidates = Vec::new();
            for element in self.elements(each, &site.scope) {
                let score = self.weighed(1.0, *combine, consider, &self.with_element(&site.scope, each, &element));
                candidates.push(Candidate { option: 0, element: Some(element), rank: 0, score, is_running: false });
            }
            let Some(winner) = self.winner(*pick, &candidates, None) else { return Failure };
            self.progress(site).values.extend(winner.element.clone());
        }
        let child = self.bound_child(site, run);
        self.tick(&child)
    }

    /// The site of the child that one of these nodes is at. Each element of a `ForEach` has one of its own.
    pub(super) fn bound_child(&mut self, site: &Site<'a>, run: &'a Node) -> Site<'a> {
        let (position, count) = (self.progress(site).child, self.progress(site).values.len());
        let scope = if let Node::ForEach { each, .. } | Node::Pick { each, .. } = site.node {
            let element = self.progress(site).values[position].clone();
            self.with_element(&site.scope, each, &element)
        } else {
            self.bound_scope(site, count)
        };
        Site { scope, ..self.child(site, position, run) }
    }

    /// The scope of a `Let` with its first `count` names.
    fn bound_scope(&mut self, site: &Site<'a>, count: usize) -> Scope<'a> {
        let Node::Let { bind, .. } = site.node else { panic!("it is a `Let`") };
        let values = self.progress(site).values.clone();
        bind.iter().zip(values).take(count).fold(site.scope.clone(), |scope, (text, bound)| {
            let (name, value) = ast::definition(text).unwrap();
            scope.with(&name.text, Meaning::Value(bound.value, self.kind(&value, &scope)))
        })
    }

    /// The elements that an `each` goes through.
    fn elements(&mut self, each: &str, scope: &Scope<'a>) -> Vec<Element> {
        let list = self.admitted(&ast::binding(each).unwrap(), scope);
        (0..list.len()).filter(|index| list[*index].is_some()).map(|index| Element::at(&list, index)).collect()
    }

    /// The list of an `each`, whatever its `where` says.
    pub(super) fn whole_list(&self, each: &str) -> Vec<Option<Value>> {
        self.list(&ast::binding(each).unwrap().list.text).0.parts().iter().cloned().map(Some).collect()
    }

    /// The scope of an option, goal or action, which has an element if it has `each`.
    pub(super) fn scope_for(&self, scope: &Scope<'a>, each: &Option<String>, element: &Option<Element>) -> Scope<'a> {
        let (Some(each), Some(element)) = (each, element) else { return scope.clone() };
        self.with_element(scope, each, element)
    }

    pub(super) fn with_element(&self, scope: &Scope<'a>, each: &str, element: &Element) -> Scope<'a> {
        let each = ast::binding(each).unwrap();
        scope.with_twins(
            &each.element.text,
            Meaning::Value(element.value.clone(), self.declared(self.list(&each.list.text).1)),
            element.had_twins,
        )
    }
}

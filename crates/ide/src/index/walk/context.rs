//! Works out what surrounds the strings inside a struct: its machine, its events, its elements, or a test's agents.

use std::sync::Arc;

use super::Walk;
use crate::index::file::Context;
use crate::index::symbol::Ty;
use crate::index::{Kind, Symbol, partial};
use etho_compiler::read::StringSpans;
use etho_compiler::{FileKind, ast, join_paths};
use etho_syntax::{Form, SyntaxNode};

impl<'a> Walk<'a> {
    /// The context of the fields of `place`, which is a struct of the model named `owner`.
    pub(super) fn inside(&mut self, place: SyntaxNode<'a>, owner: &str, outer: &Arc<Context>) -> Arc<Context> {
        let (within, outer_fields) = (Some(place.span()), || Context::clone(outer));
        Arc::new(match (self.indexed.kind, owner) {
            (FileKind::Source, "Machine") => Context { within, ..outer_fields() },
            (FileKind::Source, "Planner") => Context { in_planner: true, ..outer_fields() },
            (FileKind::Source, "Transition") => {
                let on = place.written("on").into_iter().flat_map(SyntaxNode::descendants);
                let patterns = on.filter(|it| it.form() == Form::Text).map(|it| it.content().into_owned());
                Context { patterns: Some(patterns.collect()), ..outer_fields() }
            }
            (FileKind::Source, "Let") => {
                let mut context = outer_fields();
                for definition in members(place, "bind") {
                    let local = self.local(definition, &context);
                    context.locals.extend(local);
                }
                context
            }
            (FileKind::Source, "UtilityOption" | "Goal" | "PlanAction" | "Pick" | "ForEach") => {
                let mut context = outer_fields();
                context.locals.extend(place.written("each").and_then(|each| self.element(each)));
                context
            }
            (FileKind::Test, "Test") => {
                let agents: Vec<SyntaxNode> = members(place, "agents").collect();
                let behaviors = if agents.is_empty() { self.behaviors([self.root]) } else { self.behaviors(agents) };
                Context { within, behaviors, ..Context::default() }
            }
            (FileKind::Test, "Agent") | (FileKind::Scene, "Spawn") => {
                Context { behaviors: self.behaviors([place]), ..outer_fields() }
            }
            (FileKind::Scene, "Condition" | "StandIns" | "ScriptEntry") => {
                let who = place.written("who").map(SyntaxNode::content);
                let is_meant = |spawn: &SyntaxNode| {
                    who.as_ref().is_none_or(|who| says(*spawn, "name", who) || says(*spawn, "team", who))
                };
                Context {
                    behaviors: self.behaviors(members(self.root, "spawns").filter(is_meant)),
                    ..Context::default()
                }
            }
            _ => return outer.clone(),
        })
    }

    /// The context of a map's value. Under an agent's name in a test's `of`, only that agent's behavior is meant.
    pub(super) fn under_key(&self, key: SyntaxNode, value: SyntaxNode, outer: &Arc<Context>) -> Arc<Context> {
        if self.indexed.kind != FileKind::Test || value.form() == Form::Text {
            return outer.clone();
        }
        let test = members(self.root, "tests").find(|test| Some(test.span()) == outer.within);
        let agent = test.and_then(|test| members(test, "agents").find(|agent| says(*agent, "name", &key.content())));
        agent.map_or(outer.clone(), |agent| {
            Arc::new(Context { behaviors: self.behaviors([agent]), ..Context::clone(outer) })
        })
    }

    /// The paths of these agents' behaviors, each once. The file's own stands in for one that is left out.
    fn behaviors(&self, agents: impl IntoIterator<Item = SyntaxNode<'a>>) -> Vec<String> {
        let paths = agents.into_iter().filter_map(|agent| agent.written("behavior").or(self.root.written("behavior")));
        let mut behaviors: Vec<String> = paths.map(|path| join_paths(&self.indexed.path, &path.path())).collect();
        behaviors.sort();
        behaviors.dedup();
        behaviors
    }

    fn element(&mut self, each: SyntaxNode) -> Option<Arc<Symbol>> {
        let text = each.content();
        let (ast::Binding { element, list, .. }, _) = partial::parse(&text, ast::binding)?;
        let (detail, ty) = (text.into_owned(), Ty::ElementOf(list.text));
        let symbol = Symbol { detail, ty, ..Symbol::new(Kind::Element, &element.text) };
        Some(self.add(symbol, StringSpans::of(each).span(element.span)))
    }

    /// The name that an entry of a `Let`'s `bind` declares.
    fn local(&mut self, definition: SyntaxNode, context: &Context) -> Option<Arc<Symbol>> {
        let text = definition.content();
        let ((name, value), _) = partial::parse(&text, ast::definition)?;
        let symbol =
            Symbol { detail: text.into_owned(), ty: type_of(&value, context), ..Symbol::new(Kind::Local, &name.text) };
        Some(self.add(symbol, StringSpans::of(definition).span(name.span)))
    }
}

/// As much of an expression's type as completing and renaming its fields needs.
fn type_of(expr: &ast::Expr, context: &Context) -> Ty {
    use ast::ExprKind::*;
    match &expr.kind {
        Name(name) => {
            context.locals.iter().rfind(|it| it.name == *name).map_or(Ty::ValueOf(name.clone()), |it| it.ty.clone())
        }
        Index(list, _) => {
            if let Name(list) = &list.kind {
                Ty::ElementOf(list.clone())
            } else {
                Ty::Other
            }
        }
        Fold(name, binding, _) if name.text == "best" => Ty::ElementOf(binding.list.text.clone()),
        Call(name, _) if matches!(&*name.text, "vec3" | "normalize") => Ty::Vec3,
        Call(name, _) => Ty::ValueOf(name.text.clone()),
        Select(_, value, _) | Negate(value) | Binary(_, value, _) => type_of(value, context),
        _ => Ty::Other,
    }
}

fn members<'a>(place: SyntaxNode<'a>, list: &str) -> impl Iterator<Item = SyntaxNode<'a>> + use<'a> {
    place.written(list).into_iter().flat_map(SyntaxNode::children)
}

fn says(place: SyntaxNode, field: &str, text: &str) -> bool {
    place.written(field).is_some_and(|value| value.content() == text)
}

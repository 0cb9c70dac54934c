//! Makes symbols of a source's top-level declarations, with their parameters, fields and variants.

use std::sync::Arc;

use super::{Walk, entry};
use crate::index::file::{Context, comment};
use crate::index::string_kind::StringKind;
use crate::index::symbol::Ty;
use crate::index::{Kind, Symbol, names, partial};
use etho_compiler::ast::{self, TypeKind};
use etho_compiler::ir::{Span, Type};
use etho_compiler::read::{StringSpans, ValueType};
use etho_compiler::suggest::excerpt;
use etho_syntax::{Form, SyntaxNode};

impl<'a> Walk<'a> {
    /// `place` is the list or map of a top-level field.
    pub(super) fn declarations(
        &mut self,
        kind: Kind,
        place: SyntaxNode<'a>,
        shape: &'static ValueType,
        outer: &Arc<Context>,
    ) {
        let (entries, item): (Vec<(SyntaxNode, SyntaxNode)>, _) = match (shape, place.form()) {
            (ValueType::Map(item), Form::Map) => (place.entries().collect(), item),
            (ValueType::List(item), Form::List) => (place.children().map(|item| (item, item)).collect(), item),
            _ => return self.value(place, shape, None, outer),
        };
        for (head, body) in entries.into_iter().filter(|(head, _)| head.form() == Form::Text) {
            let (name, whole, first_child) = (head.content(), entry(head, body), self.indexed.items.len());
            self.read.insert(head.span());
            let about = comment(&self.indexed.text, whole);
            let mut symbol = Symbol { about, joins: Some("".into()), ..Symbol::new(kind, &name) };
            symbol.span = Some(head.inner_span());
            match kind {
                Kind::Token | Kind::Curve => {
                    symbol.detail = format!("{name}: {}", excerpt(self.indexed.slice(body.span())));
                }
                Kind::ActionSet => {}
                Kind::Enum => self.named_enum(&mut symbol, body),
                _ if Kind::KEYS.contains(&kind) => self.key(&mut symbol, body, outer),
                _ => self.signature(&mut symbol, head, outer),
            }
            if matches!(kind, Kind::Def | Kind::Tree | Kind::Curve | Kind::ActionSet) {
                let context = Context { locals: symbol.members.clone(), reused: true, ..Context::default() };
                self.value(body, item, (kind == Kind::Def).then_some(&StringKind::Expression), &Arc::new(context));
            }
            if kind == Kind::Def {
                symbol.detail += &format!(" = {}", excerpt(&body.content()));
                symbol.ty = Ty::Def(body.content().into());
            }
            let detail = symbol.detail.trim_start().strip_prefix(&symbol.name).unwrap_or_default();
            self.item(
                kind,
                &symbol.name,
                detail.trim_start_matches([':', ' ', '=']),
                whole,
                head.inner_span(),
                first_child,
            );
            self.indexed.symbols.push(Arc::new(symbol));
        }
    }

    pub(super) fn add(&mut self, symbol: Symbol, span: Span) -> Arc<Symbol> {
        let symbol = Arc::new(Symbol { span: Some(span), ..symbol });
        if span.start < span.end {
            self.indexed.symbols.push(symbol.clone());
        }
        symbol
    }

    fn key(&mut self, symbol: &mut Symbol, body: SyntaxNode, context: &Arc<Context>) {
        let text = body.content();
        if let Some((key, _)) = partial::parse(&text, ast::key_declaration) {
            let ty = self.ty(&key.ty, &text, &StringSpans::of(body));
            symbol.ty = if key.capacity.is_some() { Ty::List(ty.into()) } else { ty };
        }
        symbol.detail = format!("{}: {text}", symbol.name);
        self.string(body, Some(&StringKind::KeyType(symbol.ty.clone())), context);
    }

    fn signature(&mut self, symbol: &mut Symbol, head: SyntaxNode, context: &Arc<Context>) {
        let (text, inside) = (head.content(), StringSpans::of(head));
        self.string(head, Some(&StringKind::Signature(symbol.kind)), context);
        symbol.detail = text.to_string();
        let Some((signature, _)) = partial::parse(&text, names::signature_parser(symbol.kind)) else { return };
        symbol.span = Some(inside.span(names::without_quotes(&text, signature.name.span)));
        symbol.name = signature.name.text;
        symbol.ty = signature.result.map(|ty| self.ty(&ty, &text, &inside)).unwrap_or_default();
        let kind = if matches!(symbol.kind, Kind::Record | Kind::Event) { Kind::Member } else { Kind::Parameter };
        for param in &signature.params {
            let detail = text.get(param.name.span.start..param.ty.span.end).unwrap_or_default().to_owned();
            let member =
                Symbol { detail, ty: self.ty(&param.ty, &text, &inside), ..Symbol::new(kind, &param.name.text) };
            symbol.members.push(self.add(member, inside.span(param.name.span)));
        }
    }

    fn named_enum(&mut self, symbol: &mut Symbol, body: SyntaxNode) {
        let items: Vec<_> = body.children().filter(|item| item.form() == Form::Text).collect();
        self.read.extend(items.iter().map(|item| item.span()));
        let names: Vec<_> = items.iter().map(|item| item.content()).collect();
        symbol.detail = format!("{}: enum({})", symbol.name, excerpt(&names.join(", ")));
        symbol.ty = self.variants(items.iter().map(|item| (item.content().into_owned(), item.inner_span())).collect());
    }

    fn variants(&mut self, variants: Vec<(String, Span)>) -> Ty {
        let all = variants.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ");
        let (shown, joins) = (excerpt(&all), Arc::<str>::from(all));
        let variants = variants.iter().map(|(name, span)| {
            let (detail, joins) = (format!("'{name}' of enum({shown})"), Some(joins.clone()));
            self.add(Symbol { detail, joins, ..Symbol::new(Kind::Variant, name) }, *span)
        });
        Ty::Enum(variants.collect())
    }

    /// Declares the variants of an enum too.
    fn ty(&mut self, written: &ast::Type, text: &str, inside: &StringSpans) -> Ty {
        match &written.kind {
            TypeKind::Plain(Type::Vec3) => Ty::Vec3,
            TypeKind::Named(name) => Ty::Named(name.clone()),
            TypeKind::Enum(variants) => {
                let place = |variant: &ast::Name| inside.span(names::without_quotes(text, variant.span));
                self.variants(variants.iter().map(|variant| (variant.text.clone(), place(variant))).collect())
            }
            _ => Ty::Other,
        }
    }
}

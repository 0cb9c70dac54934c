//! Expressions in ECMAScript. Entities are numbers or `null`, variants are texts, and moments are seconds.

use etho_compiler::ir::{Binary, Expr, ExprKind, Fold, Function, Key, Literal, RunAnswer, Type, Unary};

use etho_compiler::built_in::zero;

use super::Exporter;

/// How tightly each kind of expression binds.
const SELECT: u8 = 0;
const AND: u8 = 2;
const UNARY: u8 = 7;
const ATOM: u8 = 8;

/// Bytes of a divisor that is written several times, which bounds how an export can multiply.
const LONGEST_DIVISOR: usize = 2000;

impl Exporter<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> String {
        self.binding(expr, SELECT)
    }

    /// Fit to stand beside `&&`.
    pub(super) fn conjunct(&mut self, expr: &Expr) -> String {
        self.binding(expr, AND)
    }

    /// Fit to stand beside any operator.
    pub(super) fn operand(&mut self, expr: &Expr) -> String {
        self.binding(expr, ATOM)
    }

    pub(super) fn literal(&self, literal: &Literal, ty: Type) -> String {
        match (literal, ty) {
            (Literal::Bool(value), _) => value.to_string(),
            (Literal::Int(value), _) => value.to_string(),
            (Literal::Float(value), _) => format!("{value:?}"),
            (Literal::Vec3([x, y, z]), _) => format!("({{x: {x}, y: {y}, z: {z}}})"),
            (Literal::Entity(handle), _) => handle.map_or("null".to_owned(), |handle| handle.to_string()),
            (Literal::Text(text), _) => quoted(text),
            (Literal::Never, _) => "-Infinity".to_owned(),
            (Literal::Variant(variant), Type::Enum(index)) => {
                quoted(&self.behavior.enums[index as usize][*variant as usize])
            }
            (Literal::Variant(variant), _) => variant.to_string(),
        }
    }

    /// What a key starts as.
    pub(super) fn default(&self, key: &Key) -> String {
        if let Some(start) = &key.default {
            return self.literal(start, key.ty);
        }
        let types = self.behavior.fields(key.ty, None);
        let element = |fields: &[Literal]| {
            self.object(key.ty, fields.iter().zip(&types).map(|(field, (ty, _))| self.literal(field, *ty)).collect())
        };
        format!("[{}]", key.default_elements.chunks(types.len()).map(element).collect::<Vec<_>>().join(", "))
    }

    /// A record from its fields. A plain value is its one field.
    fn object(&self, ty: Type, fields: Vec<String>) -> String {
        let Type::Record(record) = ty else { return fields.concat() };
        let names = self.behavior.records[record as usize].params.iter().map(|field| &field.name);
        format!("({{{}}})", names.zip(fields).map(|(name, it)| format!("{name}: {it}")).collect::<Vec<_>>().join(", "))
    }

    fn binding(&mut self, expr: &Expr, wanted: u8) -> String {
        let (text, level) = self.spelt(expr);
        if level < wanted { format!("({text})") } else { text }
    }

    fn spelt(&mut self, expr: &Expr) -> (String, u8) {
        let behavior = self.behavior;
        let text = match &*expr.kind {
            ExprKind::Literal(literal) => {
                let text = self.literal(literal, expr.ty);
                let level = if text.starts_with('-') { UNARY } else { ATOM };
                return (text, level);
            }
            ExprKind::Unary(Unary::Widen, inner) => {
                let (text, level) = self.spelt(inner);
                return (if text.parse::<i32>().is_ok() { text + ".0" } else { text }, level);
            }
            ExprKind::Unary(Unary::Negate, inner) if expr.ty == Type::Vec3 => self.hosted("negate", &[inner], expr),
            ExprKind::Unary(sign, inner) => {
                return (format!("{}{}", if *sign == Unary::Not { '!' } else { '-' }, self.operand(inner)), UNARY);
            }
            ExprKind::Binary(operator, left, right) => {
                let spelt = self.spelt(left);
                return self.binary(*operator, (spelt, left.ty), right, expr);
            }
            ExprKind::Chain(first, links) => {
                let start = self.spelt(first);
                return links
                    .iter()
                    .fold(start, |left, (operator, right)| self.binary(*operator, (left, first.ty), right, expr));
            }
            ExprKind::Cases(cases, last) => {
                let case = |(test, then): &(Expr, Expr)| {
                    format!("{} ? {} : ", self.binding(test, SELECT + 1), self.expression(then))
                };
                return (cases.iter().map(case).collect::<String>() + &self.expression(last), SELECT);
            }
            ExprKind::Select(test, then, otherwise) => {
                let (test, then) = (self.binding(test, SELECT + 1), self.expression(then));
                return (format!("{test} ? {then} : {}", self.expression(otherwise)), SELECT);
            }
            ExprKind::Key(key) => self.key_name(&behavior.keys[*key as usize]),
            ExprKind::Local(local) => {
                let bound = self.elements.iter().rfind(|(own, _)| own == local);
                bound.map_or(&behavior.locals[*local as usize].name, |(_, name)| name).clone()
            }
            ExprKind::Function(function, arguments) => self.function(*function, arguments, expr),
            ExprKind::Query(query, _) => self.hosted(&behavior.queries[*query as usize].name, &expr.operands(), expr),
            ExprKind::Field(whole, field) => match whole.ty {
                Type::Record(record) => {
                    format!(
                        "{}.{}",
                        self.operand(whole),
                        behavior.records[record as usize].params[*field as usize].name
                    )
                }
                _ => format!("{}.{}", self.operand(whole), ["x", "y", "z"][*field as usize]),
            },
            ExprKind::Now => "(Date.now() / 1000)".to_owned(),
            ExprKind::Dt => self.hosted("dt", &[], expr),
            ExprKind::SelfEntity => self.hosted("self_entity", &[], expr),
            ExprKind::Start { .. } => self.hosted("start", &[], expr),
            ExprKind::Claimed(token, key) => {
                let (token, key) = (quoted(&behavior.tokens[*token as usize].name), self.expression(key));
                format!("{}({token}, {key})", self.host_function("claimed", expr))
            }
            ExprKind::Got(event) => {
                self.differs(expr.span, "`got` holds only for the event that is being handled, not for a whole think");
                format!("(_event.name === '{}')", self.event_name(&behavior.events[*event as usize].name, expr.span))
            }
            ExprKind::Payload(fields) => {
                let field =
                    fields.first().map(|&(event, field)| &behavior.events[event as usize].params[field as usize]);
                format!("_event.data.{}", field.map_or("", |field| &field.name))
            }
            ExprKind::InState { state, .. } => format!("In('{}')", self.ids[*state as usize]),
            ExprKind::RunAnswer { answer: RunAnswer::Ended, .. } => "true".to_owned(),
            ExprKind::RunAnswer { answer: RunAnswer::Succeeded, .. } => "(_event.data === 'Success')".to_owned(),
            ExprKind::RunAnswer { answer: RunAnswer::Failed, .. } => "(_event.data === 'Failure')".to_owned(),
            ExprKind::Len(list) => format!("{}.length", self.key_name(&behavior.keys[*list as usize])),
            ExprKind::Index(list, index) => {
                let mut place = self.expression(index);
                if let Type::Enum(of) = index.ty {
                    let variants: Vec<_> = behavior.enums[of as usize].iter().map(|name| quoted(name)).collect();
                    place = format!("[{}].indexOf({place})", variants.join(", "));
                }
                let fields =
                    behavior.fields(expr.ty, None).into_iter().map(|(ty, _)| self.literal(&zero(ty, None), ty));
                let outside = self.object(expr.ty, fields.collect());
                let list = self.key_name(&behavior.keys[*list as usize]);
                format!("(function (x) {{ return x === undefined ? {outside} : x; }})({list}[{place}])")
            }
            ExprKind::Contains(list, element) => {
                let list = self.key_name(&behavior.keys[*list as usize]);
                format!("{}({list}, {})", self.host_function("contains", expr), self.expression(element))
            }
            ExprKind::Record(fields) => {
                let fields = fields.iter().map(|field| self.expression(field)).collect();
                self.object(expr.ty, fields)
            }
            ExprKind::Held(_) => {
                self.report.untranslatable(expr.span, "SCXML has no thinks in which to sample `held`");
                "0".to_owned()
            }
            ExprKind::Fold { fold, local, filter, body } => {
                let element = &behavior.locals[*local as usize];
                let mut list = self.key_name(&behavior.keys[element.list as usize]);
                let name = self.element_name(&element.name);
                self.elements.push((*local, name.clone()));
                let mut function = |body| format!("function ({name}) {{ return {}; }}", self.expression(body));
                list.extend(filter.as_ref().map(|filter| format!(".filter({})", function(filter))));
                let each = function(body);
                self.elements.pop();
                match fold {
                    Fold::Any => format!("{list}.some({each})"),
                    Fold::All => format!("{list}.every({each})"),
                    Fold::Count => format!("{list}.filter({each}).length"),
                    Fold::Sum => format!("{}({list}, {each})", self.host_function("sum", expr)),
                    Fold::Best => format!("{}({list}, {each})", self.host_function("best", expr)),
                    Fold::Highest => format!("{}({list}, {each})", self.host_function("highest", expr)),
                    Fold::Lowest => format!("{}({list}, {each})", self.host_function("lowest", expr)),
                }
            }
        };
        (text, ATOM)
    }

    /// The left side is spelt already, and comes with its level and its type.
    fn binary(
        &mut self,
        operator: Binary,
        ((left, own), ty): ((String, u8), Type),
        right: &Expr,
        expr: &Expr,
    ) -> (String, u8) {
        let (symbol, level, for_vectors) = match operator {
            Binary::Or => ("||", 1, ""),
            Binary::And => ("&&", AND, ""),
            Binary::Equal => ("===", 3, "same"),
            Binary::NotEqual => ("!==", 3, "differ"),
            Binary::Less => ("<", 4, ""),
            Binary::LessEqual => ("<=", 4, ""),
            Binary::Greater => (">", 4, ""),
            Binary::GreaterEqual => (">=", 4, ""),
            Binary::Add => ("+", 5, "add"),
            Binary::Subtract => ("-", 5, "subtract"),
            Binary::Multiply => ("*", 6, "multiply"),
            Binary::Divide => ("/", 6, "divide"),
            Binary::Remainder => ("%", 6, ""),
        };
        if [ty, right.ty].iter().any(|ty| matches!(ty, Type::Vec3 | Type::Record(_))) {
            let right = self.expression(right);
            return (format!("{}({left}, {right})", self.host_function(for_vectors, expr)), ATOM);
        }
        let (left, right) = (if own < level { format!("({left})") } else { left }, self.binding(right, level + 1));
        // By zero, etho's quotient and remainder are zero, and its remainder has the sign of the divisor.
        let never_zero = right.parse().is_ok_and(f64::is_normal);
        if symbol == "%" || symbol == "/" && !never_zero {
            if right.contains("Math.random") || right.len() > LONGEST_DIVISOR {
                let message = "this divisor would have to be worked out twice; assign it to a var first";
                self.report.untranslatable(expr.span, message);
                return (left, level);
            }
            let result = if symbol == "%" {
                format!("({left} % {right} + {right}) % {right}")
            } else {
                format!("{left} / {right}")
            };
            return if never_zero { (result, level) } else { (format!("{right} === 0 ? 0 : {result}"), SELECT) };
        }
        (left + " " + symbol + " " + &right, level)
    }

    fn function(&mut self, function: Function, arguments: &[Expr], expr: &Expr) -> String {
        let name = format!("{function:?}").to_lowercase();
        let on_vectors = expr.ty == Type::Vec3 || arguments.iter().any(|argument| argument.ty == Type::Vec3);
        if on_vectors {
            return self.hosted(&name, &expr.operands(), expr);
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.operand(argument)).collect();
        match (function, &arguments[..]) {
            (Function::Clamp, [x, low, high]) => format!("Math.min(Math.max({x}, {low}), {high})"),
            (Function::Lerp, [a, b, t]) => format!("({a} + ({b} - {a}) * {t})"),
            (Function::Round, [x]) => format!("({x} < 0 ? -Math.round(-{x}) : Math.round({x}))"),
            (Function::Random, [low, high]) => format!("({low} + ({high} - {low}) * Math.random())"),
            (Function::RandomInt, [low, high]) => format!("({low} + Math.floor(({high} - {low} + 1) * Math.random()))"),
            (Function::Radians, [degrees]) => format!("({degrees} * Math.PI / 180)"),
            (Function::Chance, [odds]) => format!("(Math.random() < {odds})"),
            (Function::Since, [moment]) => {
                self.differs(expr.span, "`since` reads the wall clock, and no event comes when a time has passed");
                format!("(Date.now() / 1000 - {moment})")
            }
            _ => format!("Math.{name}({})", arguments.join(", ")),
        }
    }

    fn hosted(&mut self, name: &str, arguments: &[&Expr], expr: &Expr) -> String {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.expression(argument)).collect();
        format!("{}({})", self.host_function(name, expr), arguments.join(", "))
    }

    fn host_function<'n>(&mut self, name: &'n str, expr: &Expr) -> &'n str {
        self.differs(expr.span, format!("this calls a function `{name}`, which the host must add to the data model"));
        name
    }
}

fn quoted(text: &str) -> String {
    let letters = text.chars().map(|letter| match letter {
        '\'' | '\\' => format!("\\{letter}"),
        '\n' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", u32::from(letter)),
        _ if !etho_xml::is_allowed(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("'{}'", letters.collect::<String>())
}

//! Generates expressions and statements by filling the holes in forms.

use super::vocabulary::{COMMANDS, EVENTS, INPUTS, LISTS, PARAMS, SHARED, SORTS, Sort, VARS};
use super::{Context, Document, Form, Generator};

/// Forms without operands. Keys, and the names of the context, are added to them.
fn leaves(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Bool => &["true", "false", "lucky()", "got('alarm')", "got('hit')", "(n > 1)", "(i < 2)", "(x < 0.5)"],
        Sort::Int => &["0", "1", "2", "3", "1", "2", "(-1)", "2147483647", "len(foes)", "len(marks)"],
        Sort::Float => &["0.0", "0.1", "0.25", "0.5", "0.5", "1.0", "2.5", "(-0.5)", "dt"],
        Sort::Vec3 => &["vec3(0, 0, 0)", "vec3(1, 2, 0.5)"],
        Sort::Entity => &["none", "#0", "#1", "#2", "self", "leader()"],
        Sort::Text => &["''", "'hi'", "'bye'"],
        Sort::Moment => &["now"],
        Sort::Mood => &["mood", "stance"],
    }
}

/// Forms with operands. `{number}` is an int or a float, and `{each}` binds an element for the holes after it.
#[rustfmt::skip]
fn forms(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Bool => &[
            "!{bool}", "!{bool}", "({bool} && {bool})", "({bool} && {bool})", "({bool} || {bool})",
            "({bool} || {bool})", "({bool} ? {bool} : {bool})", "({bool} == {bool})", "({bool} != {bool})",
            "({number} {compare} {number})", "({number} {compare} {number})", "({int} {compare} {int})",
            "({float} {compare} {float})", "({moment} {compare} {moment})", "({vec3} {equal} {vec3})",
            "({entity} {equal} {entity})", "({text} {equal} {text})", "({mood} {equal} {mood})",
            "({mood} {equal} 'wary')", "('angry' {equal} {mood})", "near({entity})", "open({int})",
            "any({each}, {bool})", "all({each}, {bool})", "chance({number})", "chance(0.5)",
        ],
        Sort::Int => &[
            "({int} + {int})", "({int} - {int})", "({int} * {int})", "({int} % {int})", "(-{int})",
            "({bool} ? {int} : {int})", "min({int}, {int})", "max({int}, {int})", "abs({int})",
            "clamp({int}, {int}, {int})", "floor({number})", "ceil({float})", "round({float})", "level({int})",
            "marks[{int}]", "foes[{int}].hp", "count({each}, {bool})", "sum({each}, {int})",
            "best({each marks}, {number})", "random_int({int}, {int})",
        ],
        Sort::Float => &[
            "({float} + {number})", "({number} - {float})", "({float} * {number})", "({number} / {number})",
            "({float} % {number})", "(-{float})", "({bool} ? {float} : {number})", "({bool} ? {int} : {float})",
            "min({float}, {number})", "max({number}, {float})", "abs({float})", "sqrt({number})",
            "clamp({float}, {number}, {number})", "clamp({int}, {number}, {float})",
            "lerp({number}, {number}, {number})", "{vec3}.x", "{vec3}.y", "{vec3}.z", "distance({vec3}, {vec3})",
            "length({vec3})", "dot({vec3}, {vec3})", "since({moment})", "height({vec3})", "odds[{int}]",
            "foes[{int}].gap", "sum({each}, {float})", "best({each foes}, {number}).gap",
            "random({number}, {number})",
        ],
        Sort::Vec3 => &[
            "vec3({number}, {number}, {number})", "({vec3} + {vec3})", "({vec3} - {vec3})", "({vec3} * {number})",
            "({number} * {vec3})", "({vec3} / {number})", "(-{vec3})", "({bool} ? {vec3} : {vec3})",
            "normalize({vec3})", "place({entity})", "route[{int}]", "best({each route}, {number})",
        ],
        Sort::Entity => &["({bool} ? {entity} : {entity})", "foes[{int}].who", "best({each foes}, {number}).who"],
        Sort::Text => &["({bool} ? {text} : {text})", "title({entity})"],
        Sort::Moment => &["({bool} ? {moment} : {moment})", "met({entity})"],
        Sort::Mood => &["({bool} ? {mood} : {mood})", "({bool} ? {mood} : 'angry')", "temper({entity})"],
    }
}

/// More forms, for the projects that have a memory. `{foe}` is a record, and `{steady ..}` is not random.
#[rustfmt::skip]
fn memory_forms(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Bool => &[
            "({entity} in notes)", "({int} in tags)", "({number} in marks)", "({vec3} in route)", "({foe} in foes)", "keen",
            "weak({steady foe})", "noted({steady entity})", "({foe} {equal} {foe})", "(held(a) {compare} 0.2)",
            "(held(!p || b) > 0)", "(held(len(notes) > 1 && any(e0 in tags, e0 > n)) {compare} 0.1)", "(len(notes) > 1)",
        ],
        Sort::Int => &[
            "len(notes)", "len(tags)", "tags[{int}]", "tags[{mood}]", "marks['wary']", "{foe}.hp", "highest({each}, {int})",
            "lowest({each}, {int})",
        ],
        Sort::Float => &[
            "{foe}.gap", "highest({each}, {float})", "lowest({each}, {float})", "held(keen)", "held(since(last) > 0.1)",
            "scaled({steady number}, {steady int})", "sin({number})", "cos({number})", "atan2({number}, {number})",
            "exp({number})", "pow({number}, {number})", "radians({number})",
        ],
        Sort::Entity => &["{foe}.who", "{foe}.ally", "best({each foes}, {moment}).who"],
        Sort::Vec3 | Sort::Text | Sort::Moment | Sort::Mood => forms(sort),
    }
}

#[rustfmt::skip]
const FOES: &[&str] = &[
    "memo", "memo", "rival", "closest", "notes[{int}]", "foes[0]", "best({each notes}, {number})", "({bool} ? memo : notes[1])",
    "foe({entity}, {number}, {int}, {entity})", "foe(#1, {number}, {int}, none)", "foe(memo.ally, memo.hp, 2, memo.who)",
];

/// `{update}` is `=` or one of its kin.
#[rustfmt::skip]
const MEMORY_STATEMENTS: &[&str] = &[
    "push(notes, {foe})", "push(notes, {foe})", "push(notes, notes[0])", "push(tags, {int})", "push(tags, {int})",
    "remove({all notes}, {bool})", "remove({all tags}, {bool})", "remove(gone in tags, gone == tags[0])",
    "remove(gone in notes, count(twin in notes, twin.who == gone.who) > 1)", "remove(gone in notes, weak(gone))",
    "clear(notes)", "clear(tags)", "memo = {foe}", "memo.gap {update} {number}", "memo.who = {entity}", "notes[{int}] = {foe}",
    "notes[{int}].hp {update} {int}", "notes[0].gap {update} {number}", "notes[1].who = {entity}", "tags[{int}] {update} {int}",
    "tags[tags[1]] = {int}", "tags[{mood}] += 1", "spot.y {update} {number}",
];

impl Generator {
    pub(super) fn expression(&mut self, sort: Sort, context: &Context) -> Document {
        let local = context.names.iter().any(|(_, of)| *of == sort);
        if sort == Sort::Bool && self.is_crowd_wide && self.rng.percent(15) {
            let form = self.rng.pick(&["claimed('melee', @)", "!claimed('melee', @)", "!claimed('ranged', @)"]);
            return Document::new(Form::Code(Some(sort), form.into()), [self.claim_key(context)]);
        }
        if self.has_memory && self.rng.percent(15) {
            return self.operand(sort, 1, context);
        }
        if sort == Sort::Bool && !local && self.rng.percent(40) {
            // Scripts change these the most.
            let form = self.rng.pick(&["a", "b", "c", "!a", "!b", "lucky()"]);
            return self.fill(Some(sort), form, 0, context);
        }
        let depth = self.rng.between(0, self.expression_depth);
        self.operand(sort, depth, context)
    }

    fn operand(&mut self, sort: Sort, depth: usize, context: &Context) -> Document {
        if depth == 0 {
            return Document::new(Form::Code(Some(sort), self.leaf(sort, context)), []);
        }
        if context.planning && matches!(sort, Sort::Bool | Sort::Int | Sort::Float) && self.rng.percent(10) {
            // What `start` captures is there before any element of a list is bound.
            let inner = self.operand(sort, depth - 1, &Context { steady: true, ..Context::default() });
            return Document::new(Form::Code(Some(sort), "start(@)".into()), [inner]);
        }
        loop {
            let of_memory = self.has_memory && self.rng.percent(50);
            let form = self.rng.pick(if of_memory { memory_forms(sort) } else { forms(sort) });
            if !(context.steady && (form.starts_with("random") || form.starts_with("chance"))) {
                return self.fill(Some(sort), form, depth - 1, context);
            }
        }
    }

    fn leaf(&mut self, sort: Sort, context: &Context) -> String {
        let local: Vec<_> = context.names.iter().filter(|(_, of)| *of == sort).collect();
        if !local.is_empty() && self.rng.percent(55) {
            self.rng.pick(&local).0.clone()
        } else if sort == Sort::Bool && !context.states.is_empty() && self.rng.percent(15) {
            format!("in('{}')", self.rng.pick(&context.states))
        } else if self.rng.percent(30) {
            self.rng.pick(leaves(sort)).into()
        } else {
            let keys = [PARAMS, INPUTS, INPUTS, VARS, SHARED].into_iter().flatten();
            self.rng.pick(&keys.filter(|key| key.1 == sort).collect::<Vec<_>>()).0.into()
        }
    }

    /// `form`, with each hole filled by an operand that is at most `depth` deep.
    pub(super) fn fill(&mut self, sort: Option<Sort>, form: &str, depth: usize, context: &Context) -> Document {
        let mut bound = None;
        let mut pieces = form.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        let mut operands = Vec::new();
        for piece in pieces {
            let (hole, rest) = piece.split_once('}').expect("a hole is closed");
            match hole {
                "compare" => text += self.rng.pick(&["==", "!=", "<", "<=", ">", ">="]),
                "equal" => text += self.rng.pick(&["==", "!="]),
                "update" => text += self.rng.pick(&["=", "+=", "-=", "*="]),
                _ if hole.starts_with("each") || hole.starts_with("all") => {
                    let (binding, inner) = self.bind(hole.split_once(' ').map(|(_, list)| list), context);
                    text += &binding;
                    if self.has_memory && hole.starts_with("each") && self.rng.percent(40) {
                        text += " where @";
                        operands.push(self.operand(Sort::Bool, depth.min(1), &inner));
                    }
                    bound = Some(inner);
                }
                _ => {
                    let (depth, outer) = (self.rng.between(0, depth), bound.as_ref().unwrap_or(context));
                    let (hole, context) = match hole.strip_prefix("steady ") {
                        Some(hole) => (hole, &Context { steady: true, ..outer.clone() }),
                        None => (hole, outer),
                    };
                    let named = SORTS.into_iter().find(|sort| sort.name() == hole);
                    let sort = named.unwrap_or_else(|| self.rng.pick(&[Sort::Int, Sort::Float, Sort::Float]));
                    operands.push(if hole == "foe" {
                        self.foe(depth, context)
                    } else {
                        self.operand(sort, depth, context)
                    });
                    text.push('@');
                }
            }
            text += rest;
        }
        Document::new(Form::Code(sort, text), operands)
    }

    /// An expression that is a record.
    fn foe(&mut self, depth: usize, context: &Context) -> Document {
        let form = self.rng.pick(FOES);
        self.fill(None, form, depth.saturating_sub(1), context)
    }

    /// What an `each` holds, perhaps with a `where`, and the context in which its name stands for an element.
    pub(super) fn bind_each(&mut self, list: Option<&str>, context: &Context) -> (String, Context) {
        let (mut binding, inner) = self.bind(list, context);
        if self.has_memory && self.rng.percent(50) {
            let (name, sort) = self.rng.pick(&inner.names[context.names.len()..].iter().collect::<Vec<_>>());
            let test = match sort {
                Sort::Entity => self.rng.pick(&["near(@)", "@ != target", "noted(@)"]),
                Sort::Vec3 => "length(@) > x",
                _ => self.rng.pick(&["@ >= n", "@ < 2 || a", "@ != i"]),
            };
            binding += &format!(" where {}", test.replace('@', name));
        }
        (binding, inner)
    }

    /// `NAME in LIST`, and the context in which the name stands for an element.
    pub(super) fn bind(&mut self, list: Option<&str>, context: &Context) -> (String, Context) {
        let lists = &["foes", "foes", "marks", "odds", "route", "notes", "notes", "notes", "tags"];
        let list = list.unwrap_or_else(|| self.rng.pick(&lists[..if self.has_memory { lists.len() } else { 5 }]));
        let (_, _, fields) = LISTS.iter().find(|(name, ..)| *name == list).expect("the list is in the vocabulary");
        let name = format!("e{}", context.elements);
        let mut inner = Context { elements: context.elements + 1, ..context.clone() };
        inner.names.extend(fields.iter().map(|(field, sort)| (format!("{name}{field}"), *sort)));
        (format!("{name} in {list}"), inner)
    }

    /// One of `usual`, or now and then any expression of the sort.
    pub(super) fn amount(&mut self, sort: Sort, usual: &[&str], context: &Context) -> Document {
        if self.rng.percent(12) {
            return self.expression(sort, context);
        }
        match self.rng.pick(usual) {
            number if number.parse::<f32>().is_ok() => Document::plain(number),
            form => self.fill(Some(sort), form, 0, context),
        }
    }

    /// An entity for a keyed token. Most are the same one, so that agents meet.
    pub(super) fn claim_key(&mut self, context: &Context) -> Document {
        let free = "(claimed('melee', #1) ? #2 : #1)";
        self.amount(Sort::Entity, &["#1", "#1", "#1", free, free, "target", "{entity}"], context)
    }

    /// Seconds that are near a few ticks of a script's clock.
    pub(super) fn seconds(&mut self, context: &Context) -> Document {
        let usual = ["0", "0.1", "0.1", "0.15", "0.2", "0.2", "0.3", "0.5", "1", "x / 2", "i * 0.1", "0.2 - x"];
        self.amount(Sort::Float, &usual, context)
    }

    pub(super) fn count(&mut self, context: &Context) -> Document {
        self.amount(Sort::Int, &["0", "1", "1", "2", "2", "2", "3", "n", "i - 1"], context)
    }

    pub(super) fn statement(&mut self, context: &Context) -> Document {
        let form = match self.rng.below(20) {
            _ if self.has_memory && self.rng.percent(45) => self.rng.pick(MEMORY_STATEMENTS).to_owned(),
            0..=5 => return self.note(),
            6..=8 => self.rng.pick(COMMANDS).1.to_owned(),
            9 | 17 if self.is_crowd_wide && self.rng.percent(60) => {
                format!("send {} to {{entity}}", self.rng.pick(EVENTS).2)
            }
            9 => format!("send {}", self.rng.pick(EVENTS).2),
            10 => format!("broadcast {}", self.rng.pick(EVENTS).2),
            11..=12 if context.raising => format!("raise {}", self.rng.pick(EVENTS).2),
            13..=14 if context.names.iter().any(|(name, _)| name == "slot") => "slot += {int}".into(),
            15 => self.rng.pick(&["p = !p", "q = !q", "i += 1", "i -= 1", "tally += 1", "last = now"]).into(),
            16 => self.rng.pick(&["mood = 'angry'", "mood = 'calm'", "heat *= 0.5", "spot *= {number}"]).into(),
            _ => {
                let keys = self.rng.pick(&[VARS, VARS, SHARED]);
                match self.rng.pick(keys) {
                    (name, Sort::Int, _) => format!("{name} {} {{int}}", self.rng.pick(&["=", "+=", "-=", "*="])),
                    (name, Sort::Float, _) => format!("{name} {} {{number}}", self.rng.pick(&["=", "+=", "-=", "*="])),
                    (name, Sort::Vec3, _) => format!("{name} {} {{vec3}}", self.rng.pick(&["=", "+=", "-="])),
                    (name, sort, _) => format!("{name} = {{{}}}", sort.name()),
                }
            }
        };
        self.fill(None, &form, self.expression_depth, context)
    }

    /// A command that tells which place ran it.
    pub(super) fn note(&mut self) -> Document {
        self.places += 1;
        Document::new(Form::Code(None, format!("note({})", self.places)), [])
    }

    /// Statements for an `enter`, `exit` or `do`. Most lists hold a note, so that their order shows.
    pub(super) fn statements(&mut self, context: &Context) -> Document {
        let note = self.rng.percent(70).then(|| self.note());
        let others = self.rng.pick(&[0, 0, 1, 1, 2]);
        Document::list(note.into_iter().chain((0..others).map(|_| self.statement(context))))
    }
}

impl Sort {
    /// The name of a hole of this sort.
    pub(super) fn name(self) -> &'static str {
        ["bool", "int", "float", "vec3", "entity", "text", "moment", "mood"][self as usize]
    }
}

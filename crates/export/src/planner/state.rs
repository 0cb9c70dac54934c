//! Where each fact lies in a state, which is an array of words. Bools and enums are digits of whole numbers, since plain
//! Lua 5.1 has no operators on bits. Any other fact is a word by itself, in the form that an agent has it.

use etho_format::Type;
use etho_runtime::planner_tables::Fact;

/// A word of digits stays below this.
const WORD_SPAN: u64 = 1 << 30;

pub struct StateLayout {
    /// By the fact's variable.
    places: Vec<Field>,
    /// By word: its type. One of digits counts as an int.
    types: Vec<Type>,
}

#[derive(Clone, Copy)]
pub struct Field {
    /// Counted from 1.
    pub word: usize,
    /// Of a digit: what one of it adds to the word, and how many values it has.
    pub digit: Option<(u64, u64)>,
}

impl StateLayout {
    pub fn new(facts: &[Fact]) -> Self {
        let (mut places, mut types, mut open) = (Vec::new(), Vec::new(), None);
        for fact in facts {
            let place = if let Type::Bool | Type::Enum(_) = fact.ty {
                let span = fact.ones + 1;
                let (word, unit) = open.filter(|&(_, unit)| unit * span <= WORD_SPAN).unwrap_or_else(|| {
                    types.push(Type::Int);
                    (types.len(), 1)
                });
                open = Some((word, unit * span));
                Field { word, digit: Some((unit, span)) }
            } else {
                types.push(fact.ty);
                Field { word: types.len(), digit: None }
            };
            places.extend(fact.halves().map(|_| place));
        }
        types.extend(types.is_empty().then_some(Type::Int));
        Self { places, types }
    }

    /// At least 1.
    pub fn width(&self) -> usize {
        self.types.len()
    }

    pub fn place(&self, fact: &Fact) -> Field {
        self.places[fact.variable]
    }

    /// A fact's word in a state. A bool is 0 or 1.
    pub fn get(&self, fact: &Fact, state: &str) -> String {
        let Field { word, digit } = self.place(fact);
        match digit {
            None => format!("{state}[{word}]"),
            Some((1, span)) => format!("({state}[{word}] % {span})"),
            Some((unit, span)) => format!("(({state}[{word}] % {} - {state}[{word}] % {unit}) / {unit})", unit * span),
        }
    }

    /// Whether a bool has a value.
    pub fn is(&self, fact: &Fact, value: bool, state: &str) -> String {
        let Field { word, digit } = self.place(fact);
        let (unit, relation) = (digit.map_or(1, |digit| digit.0), if value { ">=" } else { "<" });
        format!("({state}[{word}] % {} {relation} {unit})", 2 * unit)
    }

    /// A statement that gives a fact of the state `to` the value of `x`.
    pub fn set(&self, fact: &Fact, x: &str) -> String {
        let Field { word, digit } = self.place(fact);
        match digit {
            // Adding zero makes the negative one positive.
            None if fact.ty == Type::Float => format!("to[{word}] = {x} + 0.0\n"),
            None => format!("to[{word}] = {x}\n"),
            Some((unit, span)) => {
                format!("w = to[{word}] to[{word}] = w - w % {} + w % {unit} + {x} * {unit}\n", unit * span)
            }
        }
    }

    /// A statement that copies the state `s` to `to`.
    pub fn copy(&self) -> String {
        match self.width() {
            width @ ..=3 => (1..=width).map(|word| format!("to[{word}] = s[{word}]\n")).collect(),
            width => format!("for word = 1, {width} do to[word] = s[word] end\n"),
        }
    }

    /// A function from a state to a whole number.
    pub fn hash(&self) -> String {
        if self.types == [Type::Int] {
            return "function(s) return s[1] end".into();
        }
        let term = |(word, &ty): (u64, &Type)| {
            // The factors are odd and unrelated. They are doubles, which never wrap round.
            let factor = (word * word * word).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 46 | 1;
            let value = if ty == Type::Int { format!("s[{word}]") } else { format!("state_set.hash(q, s[{word}])") };
            format!("{value} * {factor}.0")
        };
        let terms: Vec<_> = (1..).zip(&self.types).map(term).collect();
        let sums: String = terms.chunks(16).map(|terms| format!("sum = sum + {}\n", terms.join(" + "))).collect();
        format!("function(s, q)\nlocal sum = 0.0\n{sums}return sum\nend")
    }
}

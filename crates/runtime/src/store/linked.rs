//! A behavior as one crowd runs it: with that crowd's numbers for its names and texts.

use alloc::{sync::Arc, vec::Vec};

use etho_format::{self as format, Bit, Builtin, Constant, DefaultFloatMode, Op, Program, Schema, limits};

use super::Names;
use crate::error::error;
use crate::exec::Derived;
use crate::exec::Guard;
use crate::plan::Domain;
use crate::value::{Data, Words, is_plain, sealed::Stored};
use crate::{BehaviorId, Call, Entity, Error, Moment, Text, Type, Value, Variant};

#[derive(Debug)]
pub(crate) struct Linked {
    pub id: BehaviorId,
    pub behavior: Arc<format::Behavior>,
    pub derived: Arc<Derived>,
    #[cfg(not(etho_small))]
    tables: Arc<Tables>,
    #[cfg(etho_small)]
    tables: Tables,
}

impl core::ops::Deref for Linked {
    type Target = Tables;

    #[inline(always)]
    fn deref(&self) -> &Tables {
        &self.tables
    }
}

/// All that is derived from a behavior. The crowds that were made for its pack share the pack's.
#[derive(Debug)]
pub(crate) struct Tables {
    /// The crowd's numbers for the schema's keys, calls, events and tokens.
    pub key_numbers: Vec<u32>,
    pub calls: Vec<Call>,
    pub event_numbers: Vec<u32>,
    pub token_numbers: Vec<u32>,
    key_indices: Positions,
    event_indices: Positions,
    /// The crowd's numbers for the schema's texts.
    pub texts: Vec<u32>,
    pub planners: Vec<Arc<Domain>>,
    pub enums: Vec<Vec<Text>>,
    pub defaults: Vec<Words>,
    /// Each word that the default elements of lists take: its column and its value.
    pub default_elements: Vec<(u32, u32)>,
    /// The bit columns that are set in a new agent, and the word columns that are not zero, with their values.
    pub default_bits: Vec<Bit>,
    pub default_words: Vec<(u32, u32)>,
    /// The same for the words of unused keys, in ascending order.
    pub unused_defaults: Arc<Vec<(u32, u32)>>,
    /// The optimised and the plain program's constants.
    constants: [Vec<u32>; 2],
    /// For the optimised program's handlers.
    guards: Vec<Guard>,
    /// Bit columns that a block needs for either program.
    pub bits: usize,
    pub event_words: usize,
    pub queue_words: usize,
    /// How many events can wait for one agent before the next is refused.
    pub most_events: u32,
    pub uses_dt: bool,
    pub keyed_claims: Vec<KeyedClaimCells>,
    /// Whether it claims entities' tokens or lets tokens rest, so that its agents are saved with their lists of those.
    pub has_claim_lists: bool,
}

/// Where a `Claim` with a `key` keeps its state.
#[derive(Debug)]
pub(crate) struct KeyedClaimCells {
    /// The crowd's number for its token.
    pub token: u32,
    pub using: Bit,
    /// The first of the entity's two state words.
    pub key: u32,
}

impl KeyedClaimCells {
    fn of(part: &format::Part, names: &mut Names) -> Option<Self> {
        let [using, key] = format::Token::KEYED_CELLS;
        let cell = |name, ty| part.cells.iter().find(|cell| cell.name == name && cell.ty == ty && cell.count > 0);
        let (using, key) = (Bit(cell(using, format::Type::Bool)?.at), cell(key, format::Type::Entity)?.at);
        Some(Self { token: names.tokens.intern(&part.label), using, key })
    }
}

/// One of a behavior's two programs.
#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub program: &'a Program,
    pub constants: &'a [u32],
    /// Empty where the handlers are to be run as they stand.
    pub guards: &'a [Guard],
    pub is_plain: bool,
}

impl Linked {
    /// It has no branching program: [`Pack::link`](crate::Pack::link) adds that.
    pub fn new(id: BehaviorId, behavior: Arc<format::Behavior>, names: &mut Names) -> Self {
        let derived = Arc::new(Derived::for_bytecode(&behavior));
        Self::with(id, behavior, derived, names, None)
    }

    /// The same tables, for a crowd whose numbers are the same.
    #[cfg(not(etho_small))]
    pub fn with_id(&self, id: BehaviorId, derived: Arc<Derived>) -> Self {
        Self { id, behavior: self.behavior.clone(), derived, tables: self.tables.clone() }
    }

    /// The same behavior for a crowd with other numbers. What does not depend on them is shared.
    #[cfg(not(etho_small))]
    pub fn renumbered(&self, id: BehaviorId, derived: Arc<Derived>, names: &mut Names) -> Self {
        Self::with(id, self.behavior.clone(), derived, names, Some(self))
    }

    fn with(
        id: BehaviorId,
        behavior: Arc<format::Behavior>,
        derived: Arc<Derived>,
        names: &mut Names,
        same: Option<&Tables>,
    ) -> Self {
        let _mode = DefaultFloatMode::enter();
        let schema = &behavior.schema;
        let texts: Vec<u32> = schema.texts.iter().map(|text| names.texts.intern(text)).collect();
        let programs =
            [Some(&behavior.program), behavior.debug.as_ref().map(|debug| &debug.plain).filter(|_| !crate::IS_SMALL)];
        let word = |constant: &Constant| match *constant {
            Constant::Text(text) => texts[text as usize],
            number => number.bits(),
        };
        let default = |key: &format::Key| match key.ty {
            format::Type::Text => [texts[key.default[0] as usize], 0, 0],
            _ => core::array::from_fn(|word| key.default.get(word).copied().unwrap_or(0)),
        };
        let defaults: Vec<Words> = schema.keys.iter().map(default).collect();
        let (mut default_elements, mut default_bits) = (Vec::new(), Vec::new());
        let (mut default_words, mut unused_defaults) = (Vec::new(), Vec::new());
        for (key, default) in schema.keys.iter().zip(&defaults) {
            let first = default_elements.len();
            let fields = key.list.iter().flat_map(|list| &list.fields).cycle();
            let types = fields.flat_map(|field| core::iter::repeat_n(field.ty, field.ty.words() as usize));
            for ((column, &word), ty) in (key.at + 1..).zip(&key.default[1..]).zip(types) {
                default_elements.push((column, if ty == format::Type::Text { texts[word as usize] } else { word }));
            }
            let own = (key.at..key.at + key.ty.words()).zip(*default);
            for entry in own.chain(default_elements[first..].iter().copied()).filter(|entry| entry.1 != 0) {
                match key.ty {
                    _ if !key.is_used() => unused_defaults.push(entry),
                    format::Type::Bool => default_bits.push(Bit(key.at)),
                    _ => default_words.push(entry),
                }
            }
        }
        let key_numbers: Vec<u32> = schema.keys.iter().map(|key| names.keys.intern(&key.name)).collect();
        let event_numbers: Vec<u32> = schema.events.iter().map(|event| names.events.intern(&event.name)).collect();
        let is_dt = |op: &Op| matches!(op, Op::Builtin { what: Builtin::Dt, .. });
        let tables = Tables {
            key_indices: Positions::of(&key_numbers),
            event_indices: Positions::of(&event_numbers),
            key_numbers,
            event_numbers,
            calls: schema.calls.iter().map(|call| Call(names.call(call.kind, &call.name))).collect(),
            token_numbers: schema.tokens.iter().map(|token| names.tokens.intern(&token.name)).collect(),
            enums: schema.enums.iter().map(|all| all.iter().map(|name| names.text(name)).collect()).collect(),
            defaults,
            default_elements,
            default_bits,
            default_words,
            unused_defaults: Arc::new(unused_defaults),
            constants: programs.map(|program| program.iter().flat_map(|p| &p.constants).map(word).collect()),
            guards: if crate::IS_SMALL { Vec::new() } else { Guard::all(&behavior.program) },
            bits: (schema.bits + programs.iter().flatten().map(|program| program.bits).max().unwrap_or(0)) as usize,
            event_words: schema.event_words() as usize,
            queue_words: schema.event_words() as usize * schema.max_events as usize,
            most_events: limits::WAITING_EVENTS.min((limits::AGENT_BYTES / 4) as u32 / schema.event_words().max(1)),
            uses_dt: (schema.planners.iter().map(|planner| &planner.program).chain([&behavior.program]))
                .any(|program| program.code.iter().any(is_dt)),
            keyed_claims: schema.parts.iter().filter_map(|part| KeyedClaimCells::of(part, names)).collect(),
            has_claim_lists: behavior.program.code.iter().any(|op| matches!(op, Op::AskKey { .. } | Op::Rest { .. })),
            planners: same.map_or_else(|| Domain::all(schema), |same| same.planners.clone()),
            texts,
        };
        #[cfg(not(etho_small))]
        let tables = Arc::new(tables);
        Self { id, behavior, derived, tables }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn schema(&self) -> &Schema {
        &self.behavior.schema
    }

    /// Those of the `default_elements` that belong to one key.
    pub fn default_elements_of(&self, key: &format::Key) -> &[(u32, u32)] {
        let first = self.default_elements.iter().position(|&(column, _)| column == key.at + 1);
        first
            .filter(|_| key.list.is_some())
            .map_or(&[], |first| &self.default_elements[first..][..key.default.len() - 1])
    }

    /// The plain program if it is asked for and the pack has it, and otherwise the optimised one. A build for size, which
    /// cannot trace, has only that.
    #[inline]
    pub fn code(&self, plain: bool) -> Code<'_> {
        match &self.behavior.debug {
            Some(debug) if plain && !crate::IS_SMALL => {
                Code { program: &debug.plain, constants: &self.constants[1], guards: &[], is_plain: true }
            }
            _ => Code {
                program: &self.behavior.program,
                constants: &self.constants[0],
                guards: &self.guards,
                is_plain: false,
            },
        }
    }

    /// The position in the schema of the key with this number in the crowd.
    #[inline]
    pub fn key_index(&self, number: u32) -> Option<usize> {
        self.key_indices.get(number)
    }

    #[inline]
    pub fn event_index(&self, number: u32) -> Option<usize> {
        self.event_indices.get(number)
    }

    /// The crowd's number for the token at this position in the schema, and how many a squad or an entity has of it.
    #[inline]
    pub fn token(&self, index: u32) -> (u32, u32) {
        (self.token_numbers[index as usize], self.schema().tokens[index as usize].count)
    }

    pub fn token_index(&self, number: u32) -> Option<u32> {
        self.token_numbers.iter().position(|&own| own == number).map(|index| index as u32)
    }

    #[inline]
    pub fn key(&self, number: u32) -> Result<&format::Key, Error> {
        match self.key_index(number) {
            Some(index) => Ok(&self.schema().keys[index]),
            None => Err(error!(UnknownName, "the behavior `{}` does not declare this key", self.schema().name)),
        }
    }

    /// A key that is not a list.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn value_key(&self, number: u32) -> Result<&format::Key, Error> {
        match self.key_index(number).map(|index| &self.schema().keys[index]) {
            Some(key) if key.list.is_none() && !crate::IS_SMALL => Ok(key),
            _ => self.checked_value_key(number),
        }
    }

    #[cold]
    fn checked_value_key(&self, number: u32) -> Result<&format::Key, Error> {
        let key = self.key(number)?;
        if key.list.is_some() { Err(error!(WrongType, "`{}` is a list", key.name)) } else { Ok(key) }
    }

    /// The type's zero if `T` is another type than `ty`.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn decode<T: Data>(&self, ty: format::Type, words: Words) -> T {
        if is_plain::<T>(ty) { T::from_words(words) } else { T::from_value(self.value(ty, words)) }
    }

    pub fn value(&self, ty: format::Type, words: Words) -> Value {
        match ty {
            format::Type::Bool => bool::from_words(words).into(),
            format::Type::Int => i32::from_words(words).into(),
            format::Type::Float => f32::from_words(words).into(),
            format::Type::Vec3 => <[f32; 3]>::from_words(words).into(),
            format::Type::Entity => Entity::from_words(words).into(),
            format::Type::Text => Text::from_words(words).into(),
            format::Type::Moment => Moment::from_words(words).into(),
            format::Type::Enum(index) => {
                let variants = &self.enums[index as usize];
                Variant::named(*variants.get(words[0] as usize).unwrap_or(&variants[0])).into()
            }
        }
    }

    /// The values of a payload that is laid out as `params`.
    pub fn values<'a>(&'a self, params: &'a [format::Param], words: &'a [u32]) -> impl Iterator<Item = Value> + 'a {
        super::fields(params, 1, 0).map(move |(ty, at)| self.value(ty, crate::value::words_at(words, at)))
    }

    /// A value as the thing called `name`, of type `ty`, stores it. An int is widened for a float.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn encode<T: Data>(&self, name: &str, ty: format::Type, value: T) -> Result<Words, Error> {
        if is_plain::<T>(ty) { Ok(value.to_words()) } else { self.encode_value(name, ty, value.into()) }
    }

    fn encode_value(&self, name: &str, ty: format::Type, value: Value) -> Result<Words, Error> {
        Ok(match (ty, value) {
            (format::Type::Bool, Value::Bool(value)) => value.to_words(),
            (format::Type::Int, Value::Int(value)) => value.to_words(),
            (format::Type::Float, Value::Int(value)) => DefaultFloatMode::int_to_float(value).to_words(),
            (format::Type::Float, Value::Float(value)) => value.to_words(),
            (format::Type::Vec3, Value::Vec3(value)) => value.to_words(),
            (format::Type::Entity, Value::Entity(value)) => value.to_words(),
            (format::Type::Text, Value::Text(value)) => value.to_words(),
            (format::Type::Moment, Value::Moment(value)) => value.to_words(),
            (format::Type::Enum(index), Value::Variant(variant)) => {
                let Some(position) = self.enums[index as usize].iter().position(|&known| known == variant.name())
                else {
                    let variants = self.schema().enums[index as usize].join(", ");
                    return Err(error!(WrongType, "`{name}` takes one of these variants: {variants}"));
                };
                [position as u32, 0, 0]
            }
            _ => return Err(self.wrong_type(name, ty, Some(value.ty()))),
        })
    }

    #[cold]
    pub fn wrong_type(&self, name: &str, declared: format::Type, given: Option<Type>) -> Error {
        let (behavior, declared) = (&self.schema().name, Type::of(declared));
        error!(WrongType, "`{name}` in `{behavior}` takes {declared}, not {}", given.unwrap_or(declared))
    }
}

/// Finds where a crowd's number stands in a list. It is a hash table, since a list by number would grow with the
/// names of all the pack's behaviors.
#[derive(Debug)]
struct Positions {
    /// A number and its position, or `VACANT`. There are a power of two of them, and most are vacant.
    slots: Vec<(u32, u32)>,
    shift: u32,
}

impl Positions {
    const VACANT: (u32, u32) = (0, u32::MAX);

    fn of(numbers: &[u32]) -> Self {
        let length = (2 * numbers.len() + 2).next_power_of_two();
        let mut table = Self { slots: alloc::vec![Self::VACANT; length], shift: 32 - length.ilog2() };
        for (position, &number) in (0..).zip(numbers) {
            let slot = table.slot(number);
            table.slots[slot] = (number, position);
        }
        table
    }

    /// The slot that has a number, or else the vacant one that would.
    #[inline(always)]
    fn slot(&self, number: u32) -> usize {
        let mut slot = (number.wrapping_mul(0x9e37_79b9) >> self.shift) as usize;
        while self.slots[slot].0 != number && self.slots[slot] != Self::VACANT {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline]
    fn get(&self, number: u32) -> Option<usize> {
        let (_, position) = self.slots[self.slot(number)];
        (position != Self::VACANT.1).then_some(position as usize)
    }
}

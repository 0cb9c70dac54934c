//! The names that the language itself gives, with what an editor says of each.

use std::sync::{Arc, LazyLock};

use super::symbol::Ty;
use super::{Kind, Symbol};
use etho_compiler::{Code, Severity};

/// Each as it is written, with its description.
const FUNCTIONS: [(&str, &str); 37] = [
    ("min(a, b)", "The smaller of two numbers. If one is NaN, the other."),
    ("max(a, b)", "The larger of two numbers. If one is NaN, the other."),
    ("abs(x)", "A number without its sign."),
    ("sqrt(x) -> float", "The square root."),
    ("clamp(x, lo, hi)", "`min(max(x, lo), hi)`."),
    ("lerp(a, b, t)", "`a + (b - a) * t`, of numbers or vectors."),
    ("floor(x) -> int", "The nearest whole number that is not above `x`."),
    ("ceil(x) -> int", "The nearest whole number that is not below `x`."),
    ("round(x) -> int", "The nearest whole number. Halves go away from zero."),
    ("vec3(x, y, z) -> vec3", "A vector."),
    ("distance(a, b) -> float", "How far apart two points are."),
    ("length(vector) -> float", "How long a vector is."),
    ("dot(a, b) -> float", "The dot product of two vectors."),
    ("normalize(vector) -> vec3", "The vector at length 1. The zero vector stays zero."),
    ("random(lo, hi) -> float", "Drawn evenly between the two."),
    ("random_int(lo, hi) -> int", "Drawn evenly, with both ends included."),
    ("chance(probability) -> bool", "True with this probability, from 0 to 1."),
    ("since(moment) -> float", "Seconds from the moment to now. Infinite if it is never."),
    ("got('event') -> bool", "Whether this think delivers that very event. Raised events do not count."),
    ("in('state') -> bool", "Whether that state of the nearest machine is active."),
    ("start(value)", "The value as it was when the planner's goal became the current one."),
    ("len(list) -> int", "How many elements a list has."),
    ("any(x in list, condition) -> bool", "Whether the condition holds for an element."),
    ("all(x in list, condition) -> bool", "Whether the condition holds for every element."),
    ("count(x in list, condition) -> int", "For how many elements the condition holds."),
    ("sum(x in list, value)", "The values of all elements, added up."),
    ("best(x in list, score)", "The element with the highest score: the first of equals, or zero if there is none."),
    ("highest(x in list, value)", "The highest value, or zero if there is no element."),
    ("lowest(x in list, value)", "The lowest value, or zero if there is no element."),
    (
        "held(condition) -> float",
        "Seconds for which the condition has been true, or 0. It is sampled as each think begins.",
    ),
    ("sin(radians) -> float", "The sine."),
    ("cos(radians) -> float", "The cosine."),
    ("atan2(y, x) -> float", "The angle from the x axis to the point, in radians from -π to π."),
    ("exp(x) -> float", "e to the power of `x`."),
    ("pow(x, exponent) -> float", "`x` to the power of `exponent`."),
    ("radians(degrees) -> float", "An angle in radians."),
    (
        "claimed('token', entity) -> bool",
        "Whether other agents held all of that entity's tokens after the last hand-out.",
    ),
];

const STATEMENTS: [(&str, &str); 3] = [
    ("push(list, element)", "Appends to a list that is a var. A full list first drops its first element."),
    (
        "remove(x in list, condition)",
        "Removes the elements for which the condition holds. The others keep their order.",
    ),
    ("clear(list)", "Removes all elements."),
];

const VALUES: [(&str, &str); 11] = [
    ("true: bool", "Yes."),
    ("false: bool", "No."),
    ("none: entity", "No entity."),
    ("self: entity", "The entity that the game gave this agent at spawn."),
    ("now: moment", "The present moment."),
    ("dt: float", "Seconds since this agent's previous think, and 0 in its first."),
    ("succeeded: bool", "Whether the `run` of the transition's source state last answered Success."),
    ("failed: bool", "Whether the `run` of the transition's source state last answered Failure."),
    ("ended: bool", "Whether the `run` of the transition's source state last answered Success or Failure."),
    ("event", "The event that takes this transition. `event.name` is a field of its payload."),
    ("never: moment", "The moment before all others."),
];

const TYPES: [(&str, &str); 9] = [
    ("bool", "True or false."),
    ("int", "A 32-bit whole number. It may have a range: `int(0..10)`."),
    ("float", "A 32-bit number. It may have a range: `float(0..100)`."),
    ("vec3", "A vector with the axes `x`, `y` and `z`."),
    ("entity", "The game's handle for something, or `none`."),
    ("text", "Text that can be compared and passed on."),
    ("moment", "A time on the clock."),
    ("enum(a, b)", "One of these variants."),
    ("list(element, capacity)", "Up to so many elements. For params, inputs and vars."),
];

const KEYWORDS: [(&str, &str); 9] = [
    ("send event", "Sends an event to this agent, or with `to entity` to that one, for the next tick."),
    ("broadcast event", "Sends an event to the rest of the squad, for the next tick."),
    ("raise event", "Gives the machine an event in this think."),
    ("start action", "The action starts in this tick."),
    ("abort action", "The action is aborted in this tick."),
    ("running", "The action goes on."),
    ("success", "The action succeeds."),
    ("failure", "The action fails."),
    ("done.state.", "With a state's name after it: the event that is raised when that state is finished."),
];

const AXES: [(&str, &str); 3] = [("x: float", "An axis."), ("y: float", "An axis."), ("z: float", "An axis.")];

static SYMBOLS: LazyLock<Vec<Arc<Symbol>>> = LazyLock::new(|| {
    let tables: [(Kind, &[(&str, &str)]); 6] = [
        (Kind::Function, &FUNCTIONS),
        (Kind::Statement, &STATEMENTS),
        (Kind::Value, &VALUES),
        (Kind::Type, &TYPES),
        (Kind::Keyword, &KEYWORDS),
        (Kind::Member, &AXES),
    ];
    let words = tables.into_iter().flat_map(|(kind, table)| {
        table.iter().map(move |&(detail, about)| {
            let name = detail.split(['(', ':', ' ']).next().unwrap_or(detail);
            let ty = if detail.ends_with("-> vec3") { Ty::Vec3 } else { Ty::Other };
            Symbol { detail: detail.to_owned(), about: about.to_owned(), ty, ..Symbol::new(kind, name) }
        })
    });
    let warnings = Code::all().filter(|code| code.severity() == Severity::Warning).map(|code| Symbol {
        about: format!("{} {}", code.summary(), code.explanation()),
        ..Symbol::new(Kind::Warning, code.name())
    });
    words.chain(warnings).map(Arc::new).collect()
});

/// The language's own names of a kind, of those that `wanted` takes.
pub(super) fn built_in(kind: Kind, wanted: impl Fn(&str) -> bool) -> Vec<Arc<Symbol>> {
    SYMBOLS.iter().filter(|symbol| symbol.kind == kind && wanted(&symbol.name)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use etho_compiler::built_in;

    #[test]
    fn every_name_that_the_typer_knows_is_described() {
        let names = |kind| Vec::from_iter(built_in(kind, |_| true).iter().map(|symbol| symbol.name.clone()));
        assert_eq!(names(Kind::Function), built_in::FUNCTIONS);
        assert!(built_in::BUILT_IN.iter().all(|name| names(Kind::Value).iter().any(|known| known == name)));
    }
}

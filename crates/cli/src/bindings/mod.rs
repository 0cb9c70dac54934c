//! Source code that names what a behavior declares, so that renaming something there breaks the game's build.

mod c;
mod csharp;
mod rust;
mod scripts;
mod spelling;

use etho_compiler::ir::{self, Type};

use crate::files::GENERATED;
use spelling::Words;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Rust,
    C,
    Csharp,
    Lua,
    Typescript,
}

impl Language {
    pub fn write(self, behavior: &ir::Behavior) -> String {
        let names = Names::of(behavior);
        let (comment, body) = match self {
            Self::Rust => ("//", rust::write(&names)),
            Self::C => ("//", c::write(&names)),
            Self::Csharp => ("//", csharp::write(&names)),
            Self::Lua => ("--", scripts::lua(&names)),
            Self::Typescript => ("//", scripts::typescript(&names)),
        };
        let about = spelling::comment(&format!("{}: {}", behavior.name, behavior.about));
        let about = about.trim_end_matches([':', ' ']);
        format!("{comment} {GENERATED} The names of {about}\n\n{}\n", body.join("\n"))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Key,
    List,
    Action,
    Command,
    Query,
    Event,
}

impl Kind {
    /// The name of the function that binds one, in every host.
    fn word(self) -> &'static str {
        ["key", "list", "action", "command", "query", "event"][self as usize]
    }
}

/// One declaration.
struct Item<'a> {
    kind: Kind,
    name: &'a str,
    /// It begins with the kind's word, so it is never a keyword.
    identifier: Words,
    /// A key's type, a list's fields, or the parameters.
    types: Vec<Scalar>,
    result: Option<Scalar>,
}

/// A type, as an index into a table of one language's names for them.
#[derive(Clone, Copy)]
struct Scalar(usize);

impl Scalar {
    fn of(ty: Type) -> Self {
        Self(Type::PLAIN.iter().position(|&known| known == ty).unwrap_or(Type::PLAIN.len()))
    }

    /// `names` are those of bool, int, float, vec3, entity, text, moment and enum.
    fn spelt(self, names: [&'static str; 8]) -> &'static str {
        names[self.0]
    }

    /// Its name in the hosts' enums of types.
    fn title(self) -> &'static str {
        self.spelt(["Bool", "Int", "Float", "Vec3", "Entity", "Text", "Moment", "Enum"])
    }
}

struct Names<'a> {
    /// The behavior's name, unless the file is a library.
    behavior: Option<&'a str>,
    identifier: Words,
    items: Vec<Item<'a>>,
}

impl<'a> Names<'a> {
    fn of(behavior: &'a ir::Behavior) -> Self {
        let types = |params: &[ir::Param]| params.iter().map(|param| Scalar::of(param.ty)).collect();
        let keys = behavior.keys.iter().map(|key| {
            let types = match key.ty {
                Type::Record(record) => types(&behavior.records[record as usize].params),
                ty => vec![Scalar::of(ty)],
            };
            (if key.capacity.is_some() { Kind::List } else { Kind::Key }, &key.name, types, None)
        });
        let calls = [
            (Kind::Action, &behavior.actions),
            (Kind::Command, &behavior.commands),
            (Kind::Query, &behavior.queries),
            (Kind::Event, &behavior.events),
        ];
        let calls = calls.into_iter().flat_map(|(kind, all)| {
            all.iter().map(move |call| (kind, &call.name, types(&call.params), call.result.map(Scalar::of)))
        });
        let mut taken = spelling::Taken::default();
        let item = |(kind, name, types, result): (Kind, &'a String, _, _)| Item {
            kind,
            name,
            identifier: taken.claim(Words::of(kind.word(), name)),
            types,
            result,
        };
        Self {
            behavior: behavior.root.as_ref().map(|_| behavior.name.as_str()),
            identifier: Words::of("names", &behavior.name),
            items: keys.chain(calls).map(item).collect(),
        }
    }
}

//! Finds all the places in a project that mean the same thing as one does.

use std::collections::{BTreeSet, HashMap};

use super::patterns::matches;
use super::symbol::Ty;
use super::{Index, Kind, NameRef, Scope, names};
use etho_compiler::FileKind;
use etho_compiler::ir::Span;

/// The places that mean one thing.
#[derive(Clone, Debug, Default)]
pub struct Occurrences {
    /// Each name without its quotes, and whether it is declared there; by file and then by position.
    pub places: Vec<(Span, bool)>,
    /// The files that can see it: those that name it, and those that use or test them.
    pub dependents: Vec<u32>,
    /// Places in the dependents that may name it but cannot be read, because of mistakes in their syntax or their form.
    pub unreadable: Vec<Span>,
}

/// Places that mean the same, as an undirected graph.
#[derive(Default)]
struct Links {
    neighbours: HashMap<Span, Vec<Span>>,
    declarations: BTreeSet<Span>,
    /// The first declaration of what a squad matches by name, by its kind and name. The number is 0 for that name
    /// itself; for a variant, it is 1 in a key's type and counts on through an event's payload.
    in_squad: HashMap<(Kind, String, usize), Span>,
}

impl Index<'_> {
    /// All that means the same as `name_ref` in the files at `project`, and in those that they use.
    ///
    /// A name is read once for each behavior that reaches it, so a library's tree is tied to the states and elements of
    /// its users, and two declarations are one if a single test step speaks of both.
    pub fn occurrences(&mut self, project: &[String], name_ref: &NameRef) -> Occurrences {
        let (name, mut links) = (name_ref.name.as_str(), Links::default());
        let roots: BTreeSet<u32> =
            project.iter().filter_map(|path| self.open(path)).chain([name_ref.span.file]).collect();
        let mut reaches = Vec::new();
        for root in roots {
            let (mut reached, mut unreadable) = (BTreeSet::from([root]), Vec::new());
            let indexed = self.file(root).clone();
            if indexed.kind == FileKind::Source {
                let scope = self.scope(std::slice::from_ref(&indexed.path));
                links.declarations(&scope, name);
                links.squad_declarations(&scope, name);
                for &file in &scope.files {
                    let strings = self.file(file).strings.iter().filter(|string| may_hold(&string.text, name));
                    strings.for_each(|string| links.uses(string, &scope, name, &mut unreadable));
                }
                reached.extend(scope.files);
            } else {
                let mut scopes: HashMap<&[String], Scope> = HashMap::new();
                for string in indexed.strings.iter().filter(|string| may_hold(&string.text, name)) {
                    let scope = scopes.entry(&string.context.behaviors).or_insert_with(|| self.scope_of(root, string));
                    links.uses(string, scope, name, &mut unreadable);
                }
                reached.extend(self.scope(&indexed.links).files);
            }
            for &file in &reached {
                let indexed = self.file(file);
                unreadable.extend(indexed.syntax_error(file).filter(|_| may_hold(&indexed.text, name)));
                let unread = indexed.unread.iter().filter(|(_, text)| has_word(text, name) || matches(text, name));
                unreadable.extend(unread.map(|(span, _)| *span));
            }
            reaches.push((reached, root, unreadable));
        }
        let found = links.connected(name_ref);
        let files: BTreeSet<u32> = found.iter().map(|span| span.file).collect();
        reaches.retain(|(reached, ..)| !reached.is_disjoint(&files));
        Occurrences {
            places: found.into_iter().map(|span| (span, links.declarations.contains(&span))).collect(),
            dependents: reaches.iter().map(|(_, root, _)| *root).collect(),
            unreadable: reaches.into_iter().flat_map(|(.., unreadable)| unreadable).collect(),
        }
    }
}

/// With a backslash, the name may be spelt in another way.
fn may_hold(text: &str, name: &str) -> bool {
    text.contains(name) || text.contains('\\')
}

/// Whether `name` stands in `text`, other than as a part of a longer name.
pub(super) fn has_word(text: &str, name: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part))
}

impl Links {
    fn link(&mut self, one: Span, other: Span) {
        self.neighbours.entry(one).or_default().push(other);
        self.neighbours.entry(other).or_default().push(one);
    }

    fn declarations(&mut self, scope: &Scope, name: &str) {
        let mut firsts = HashMap::new();
        for symbol in scope.named(name) {
            let Some(span) = symbol.span else { continue };
            self.declarations.insert(span);
            if let Some(joins) = &symbol.joins {
                self.link(*firsts.entry((symbol.kind, joins)).or_insert(span), span);
            }
        }
    }

    /// Behaviors that know nothing of one another can be in one squad. They then share the keys, events and tokens
    /// that have the same names, and must agree on the variants in their types.
    fn squad_declarations(&mut self, scope: &Scope, name: &str) {
        for owner in scope.symbols.iter().filter(|symbol| symbol.kind.is_matched_in_squad()) {
            let variants = [owner].into_iter().chain(&owner.members).map(|typed| match scope.resolved(&typed.ty) {
                Ty::Enum(variants) => variants.into_iter().find(|variant| variant.name == name),
                _ => None,
            });
            let named = [Some(owner).filter(|owner| owner.name == name).cloned()].into_iter().chain(variants);
            for (position, symbol) in named.enumerate() {
                let Some(span) = symbol.and_then(|symbol| symbol.span) else { continue };
                let first = *self.in_squad.entry((owner.kind, owner.name.clone(), position)).or_insert(span);
                self.link(first, span);
            }
        }
    }

    fn uses(&mut self, string: &super::CodeString, scope: &Scope, name: &str, unreadable: &mut Vec<Span>) {
        let names = names::read(string, scope, Some(name));
        unreadable.extend((!names.is_whole).then(|| string.spans.all()));
        for name_ref in names.refs {
            for declared in name_ref.targets.iter().filter_map(|target| target.span) {
                self.declarations.insert(declared);
                self.link(name_ref.span, declared);
            }
        }
    }

    fn connected(&mut self, name_ref: &NameRef) -> BTreeSet<Span> {
        self.declarations.extend(name_ref.declares.then_some(name_ref.span));
        let (mut found, mut pending) = (BTreeSet::new(), vec![name_ref.span]);
        while let Some(span) = pending.pop() {
            if found.insert(span) {
                pending.extend(self.neighbours.get(&span).into_iter().flatten());
            }
        }
        found
    }
}

//! What the patterns of `on` match, whether or not the files around them compile.

use super::string_kind::StringKind;
use super::{Index, Kind};
use etho_compiler::built_in::{DONE, pattern_stem};

/// Whether an entry of `on` matches the event of this name.
pub(super) fn matches(pattern: &str, event: &str) -> bool {
    let below = event.strip_prefix(pattern_stem(pattern));
    matches!(pattern, "*" | ".*") || below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Index<'_> {
    /// For each pattern in the source at `path` and in those that it uses, the events and finished states that it
    /// matches. They are given as positions among the declarations, which a rename leaves as they are.
    pub fn matched(&mut self, path: &str) -> Vec<Vec<usize>> {
        let scope = self.scope(&[path.to_owned()]);
        let events = scope.symbols.iter().enumerate().filter_map(|(position, symbol)| match symbol.kind {
            Kind::Event => Some((position, symbol.name.clone(), None)),
            Kind::State => Some((position, format!("{DONE}{}", symbol.name), symbol.within)),
            _ => None,
        });
        let events: Vec<_> = events.collect();
        let strings = scope.files.iter().flat_map(|&file| &self.file(file).strings);
        let matched = strings.filter(|string| matches!(string.holds, StringKind::Pattern)).map(|string| {
            let in_sight = events.iter().filter(|(.., machine)| machine.is_none() || *machine == string.context.within);
            in_sight.filter(|(_, name, _)| matches(&string.text, name)).map(|(position, ..)| *position).collect()
        });
        matched.collect()
    }
}

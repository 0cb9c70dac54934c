//! Takes the spaces out of a module, and gives short names to all that the game cannot see.

use std::collections::{HashMap, HashSet};

use crate::tokens::{Kind, Token, tokens};

const KEYWORDS: &str = "and break continue do else elseif end false for function goto if in local nil not or repeat \
    return then true until while _";
/// Their fields keep their names too.
const LIBRARIES: &str = "bit32 buffer coroutine debug math string table task vector";
const GLOBALS: &str = "assert error getmetatable ipairs next pairs pcall print rawequal rawget rawset select \
    setmetatable tonumber tostring type unpack";
/// The fields that Lua or the game reads, besides those in the interface's types.
const FIELDS: &str = "__index __mode x y z vector name count indices agent arguments";

/// The names in `interface` stay as they are where they are fields.
pub fn shorten(code: &str, interface: &str) -> String {
    let all = with_self(needed(&tokens(code)));
    let libraries: HashSet<_> = LIBRARIES.split(' ').collect();
    let kept: HashSet<_> = [KEYWORDS, LIBRARIES, GLOBALS].into_iter().flat_map(|names| names.split(' ')).collect();
    let mut fields: HashSet<_> = [KEYWORDS, FIELDS].into_iter().flat_map(|names| names.split(' ')).collect();
    fields.extend(tokens(interface).iter().map(|token| token.text.trim_matches('"')));
    fields.extend(all.windows(3).filter(|three| libraries.contains(three[0].text)).map(|three| three[2].text));
    // A string may be used as a key.
    let by_name = all.iter().filter(|token| matches!(token.kind, Kind::Method | Kind::String));
    fields.extend(by_name.map(|token| token.text.trim_matches(['"', '\''])));
    let own_fields = all.iter().filter(|token| token.kind == Kind::Field && !fields.contains(token.text));
    let fields = short_names(own_fields, |name| fields.contains(name));
    let variables = short_variables(&all, &kept);

    let mut short = String::new();
    let mut last = Token { kind: Kind::Symbol, text: "", starts_line: true, is_outermost: true };
    for (token, variable) in all.iter().zip(&variables) {
        let is_word = |token: &Token| !matches!(token.kind, Kind::Symbol | Kind::String);
        let would_join = is_word(&last) && is_word(token)
            || last.kind == Kind::Number && token.text.starts_with('.')
            || last.text.ends_with('.') && token.kind == Kind::Number
            || last.text == "-" && token.text == "-";
        short.extend(would_join.then_some(if token.starts_line { '\n' } else { ' ' }));
        short += match token.kind {
            Kind::Name => variable.as_ref(),
            Kind::Field => fields.get(token.text),
            _ => None,
        }
        .map_or(token.text, String::as_str);
        last = *token;
    }
    short
}

/// Leaves out a table's last comma, and the support library's Luau types but `number`, which native code needs.
fn needed<'a>(all: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_type =
        |token: &Token| token.kind == Kind::Method && matches!(token.text, "any" | "boolean" | "string" | "thread");
    let is_needed = |&(position, token): &(usize, &Token)| {
        let is_spare = |next: &Token| is_type(next) || token.text == "," && next.text == "}";
        !is_type(token) && !all.get(position + 1).is_some_and(is_spare)
    };
    all.iter().enumerate().filter(is_needed).map(|(_, token)| *token).collect()
}

/// Makes `self` a parameter of each method, so that it can have a short name too.
fn with_self(all: Vec<Token>) -> Vec<Token> {
    let mut plain: Vec<Token> = Vec::new();
    for token in all {
        if let [.., function, _, colon, _, open] = &mut plain[..]
            && (function.text, colon.text, open.text) == ("function", ":", "(")
        {
            colon.text = ".";
            let parameter = Token { kind: Kind::Name, text: "self", starts_line: false, is_outermost: false };
            plain.push(parameter);
            plain.extend((token.text != ")").then_some(Token { kind: Kind::Symbol, text: ",", ..parameter }));
        }
        plain.push(token);
    }
    plain
}

/// Type declarations on a line each, with spaces only between words.
pub fn types(declarations: &str) -> String {
    let joined = declarations.replace("\n    ", "").replace(",\n}", "}");
    [",", ":", "->", "|", "{", "}"]
        .iter()
        .fold(joined, |text, symbol| text.replace(&format!(" {symbol}"), symbol).replace(&format!("{symbol} "), symbol))
}

/// The new name of each token that is a variable. One that is never outermost belongs to the function or block in
/// which it stands, so each of those can use the shortest names again.
fn short_variables(all: &[Token], kept: &HashSet<&str>) -> Vec<Option<String>> {
    let is_own = |token: &&Token| token.kind == Kind::Name && !kept.contains(token.text);
    let outer: HashSet<_> = all.iter().filter(|token| token.is_outermost).map(|token| token.text).collect();
    let is_outer = |token: &&Token| outer.contains(token.text);
    let outer_names = short_names(all.iter().filter(is_own).filter(is_outer), |name| kept.contains(name));
    let mut names = Vec::new();
    for block in all.chunk_by(|a, b| a.is_outermost == b.is_outermost) {
        let own = || block.iter().filter(is_own);
        let taken: HashSet<_> = own().filter_map(|token| outer_names.get(token.text)).map(String::as_str).collect();
        let inner_names =
            short_names(own().filter(|token| !is_outer(token)), |name| kept.contains(name) || taken.contains(name));
        let name = |token: &Token| outer_names.get(token.text).or(inner_names.get(token.text)).cloned();
        names.extend(block.iter().map(name));
    }
    names
}

/// The shortest names go to the commonest. A field keeps its leading `_`, by which it stays apart from the game's own.
fn short_names<'a, 'b: 'a>(
    uses: impl Iterator<Item = &'a Token<'b>>,
    is_taken: impl Fn(&str) -> bool,
) -> HashMap<&'b str, String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for token in uses {
        *counts.entry(token.text).or_default() += 1;
    }
    let mut names: Vec<_> = counts.into_iter().collect();
    names.sort_unstable_by_key(|&(name, count)| (usize::MAX - count, name));
    let unused = |prefix: &'static str| {
        (0..).map(move |number| format!("{prefix}{}", letters(number))).filter(|name| !is_taken(name))
    };
    let (private, other): (Vec<_>, Vec<_>) =
        names.into_iter().map(|(name, _)| name).partition(|it| it.starts_with('_'));
    private.into_iter().zip(unused("_")).chain(other.into_iter().zip(unused(""))).collect()
}

/// `a` to `Z`, then `aa` and so on.
fn letters(number: usize) -> String {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let before = (number / LETTERS.len()).checked_sub(1).map(letters).unwrap_or_default();
    before + &LETTERS[number % LETTERS.len()..][..1]
}

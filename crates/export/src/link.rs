//! Copies into a module those parts of the support library that its code uses.
//!
//! Each file in `lua/` is a Lua module that can be linted and tested by itself. It is cut into items at the lines that
//! begin in the first column. An item that defines `file.name` or a local is kept if kept code mentions that. Any other,
//! such as a method, is kept if its file is. For Luau, an item of `file.luau` replaces the one of its name.

use std::collections::HashMap;

use crate::Dialect;
use crate::tokens::{Kind, Token, tokens};

macro_rules! files {
    ($folder:literal, $ending:literal: $($name:ident)+) => {
        &[$((stringify!($name), include_str!(concat!("../lua/", $folder, stringify!($name), $ending)))),+]
    };
}

/// Each comes after those that it requires.
const FILES: &[(&str, &str)] = files!("", ".lua":
    floats ints powers angles curves moments values vectors errors rows answers lists schedule pauses events runs calls squads agents crowds
    machines flat hierarchy regions histories random messages shares tokens spelling recent
);
const PLANNER_FILES: &[(&str, &str)] = files!("planner/", ".lua":
    heap costs state_set exact_search solvers query_log elements search_queue plans formulas intervals arrays conditions
    operators relaxation goal_order relaxed_plans trees greedy beams guided
);
const LUAU_FILES: &[(&str, &str)] = files!("", ".luau": floats vectors runs agents random);

struct Item {
    /// What it defines: fields of its file's table, as `file.name`, or locals.
    names: Vec<String>,
    text: String,
}

/// The support code for some printed code.
pub fn support(code: &str, dialect: Dialect) -> String {
    let sources = || FILES.iter().chain(PLANNER_FILES);
    let files: Vec<Vec<Item>> = sources().map(|&(name, source)| read(name, source, dialect)).collect();
    // By name, and for a local by its file too.
    let mut defining: HashMap<(Option<usize>, String), Vec<_>> = HashMap::new();
    for (file, items) in files.iter().enumerate() {
        for (position, item) in items.iter().enumerate() {
            let names = item.names.iter().map(String::as_str).chain(item.names.is_empty().then_some(""));
            for name in names {
                defining
                    .entry(((!name.contains('.')).then_some(file), name.into()))
                    .or_default()
                    .push((file, position));
            }
        }
    }

    let mut is_kept: Vec<Vec<bool>> = files.iter().map(|items| vec![false; items.len()]).collect();
    let mut unread = vec![(None, code)];
    while let Some((file, text)) = unread.pop() {
        let mentioned = mentions(text).into_iter().map(|name| (file.filter(|_| !name.contains('.')), name));
        for (file, position) in
            mentioned.chain([(file, String::new())]).filter_map(|name| defining.remove(&name)).flatten()
        {
            is_kept[file][position] = true;
            unread.push((Some(file), &files[file][position].text));
        }
    }

    let mut linked = String::new();
    for (((name, _), items), is_kept) in sources().zip(&files).zip(is_kept) {
        // Later files see the local `round` of floats.lua itself, which Luau can then inline.
        let kept =
            items.iter().zip(is_kept).filter(|(item, is_kept)| *is_kept && item.text != "local round = floats.round\n");
        match kept.map(|(item, _)| &*item.text).collect::<String>() {
            kept if kept.is_empty() => {}
            kept if *name == "floats" => linked += &format!("local {name} = {{}}\n{kept}"),
            kept => linked += &format!("local {name} = {{}}\ndo\n{kept}end\n"),
        }
    }
    linked
}

fn read(name: &str, source: &str, dialect: Dialect) -> Vec<Item> {
    let mut all = items(name, source, dialect);
    let own = LUAU_FILES.iter().filter(|file| dialect == Dialect::Luau && file.0 == name);
    for item in own.flat_map(|(_, source)| items(name, source, Dialect::Lua)) {
        let replaced = all.iter_mut().find(|other| other.names == item.names);
        *replaced.expect("each item for Luau replaces one") = item;
    }
    all
}

fn items(file: &str, source: &str, dialect: Dialect) -> Vec<Item> {
    let (mut items, mut annotations) = (Vec::<Item>::new(), String::new());
    let frame = [format!("local {file} = {{}}"), format!("return {file}")];
    for line in source.lines() {
        let starts_item = line.starts_with(|first: char| first.is_ascii_alphabetic()) && !line.starts_with("end");
        if line.starts_with("---@") {
            annotations += line;
            annotations.push('\n');
        } else if !starts_item {
            let last = items.last_mut().filter(|_| !line.is_empty() && !line.starts_with("--"));
            last.into_iter().for_each(|item| item.text += &format!("{line}\n"));
        } else if !frame.iter().any(|own| own == line) && !line.contains("= require(") {
            let annotations = std::mem::take(&mut annotations);
            let text = if dialect == Dialect::Luau { typed(line, &annotations) } else { line.into() };
            items.push(Item { names: defined(file, line), text: text + "\n" });
        }
    }
    items
}

/// The names that an item's first line defines.
fn defined(file: &str, line: &str) -> Vec<String> {
    let head = line.split(['=', '(']).next().unwrap_or_default();
    let mut names = mentions(head).into_iter().filter(|name| name != "local" && name != "function");
    match line.starts_with("local ") {
        true => names.collect(),
        false => names.find(|name| name.split_once('.').is_some_and(|(table, _)| table == file)).into_iter().collect(),
    }
}

/// A function's first line, with the Luau types that its annotations give its parameters. Native code needs those of
/// numbers; the library's own classes are `any`.
fn typed(line: &str, annotations: &str) -> String {
    let parts = line.split_once('(').and_then(|(head, rest)| Some((head, rest.split_once(')')?)));
    let Some((head, (params, rest))) = parts.filter(|(head, _)| head.contains("function ")) else { return line.into() };
    let param = |name: &str| {
        let patterns = [format!("({name}: "), format!(" {name}: "), format!("@param {name} ")];
        let written = patterns.iter().find_map(|pattern| annotations.rsplit_once(pattern)).map(|(_, after)| after);
        match written.and_then(|after| after.split([',', ')', ' ', '\n']).next()) {
            Some("number") => format!("{name}: number"),
            Some(ty @ ("string" | "boolean")) => format!("{name}: {ty}"),
            _ => name.into(),
        }
    };
    format!("{head}({}){rest}", params.split(", ").map(param).collect::<Vec<_>>().join(", "))
}

/// The variables that code names. Each that is followed by a field is also given with that field.
fn mentions(code: &str) -> Vec<String> {
    let all = tokens(code);
    let variables = all.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name);
    let with_field = |(position, token): (usize, &Token)| match all.get(position + 1..position + 3) {
        Some([dot, field]) if dot.text == "." => vec![token.text.into(), format!("{}.{}", token.text, field.text)],
        _ => vec![token.text.into()],
    };
    variables.flat_map(with_field).collect()
}

//! Asks everything of files that are cut short or mutated. Nothing may panic, and every range must lie in its text.

use std::ops::Range;

use etho_ide::{Item, check, complete, definition, fixes, format, hover, outline, references, rename};

use crate::{Project, guard};

const PIECES: [&str; 30] = [
    "(", ")", "[", "]", "{", "}", ",", ":", "\"", "'", "\\", "\n", "\r\n", "é", "😀", "\u{feff}", "r#\"", "/*", "//",
    ".", " in ", "Some(", "\\u{e9}", "\\u00e9", "“", "#![", "_", "-", "\0", "((",
];

fn mutated(text: &str, random: &mut fastrand::Rng) -> (String, usize) {
    let (mut text, mut last) = (text.to_owned(), 0);
    for _ in 0..random.usize(1..4) {
        last = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(last + random.usize(..12));
        match random.u8(..5) {
            0 => text.truncate(last),
            1 => text.replace_range(last..end, ""),
            2 => text.replace_range(last..end, PIECES[random.usize(..PIECES.len())]),
            _ => text.insert_str(last, PIECES[random.usize(..PIECES.len())]),
        }
    }
    // Offsets start after a byte order mark.
    (text.trim_start_matches('\u{feff}').to_owned(), last)
}

fn ask_everything(project: &Project, file: &str, offsets: &[usize]) {
    let (sources, files) = (&project.sources, &[file.to_owned()]);
    let lies_in =
        |file: &str, bytes: &Range<usize>| assert!(project.text(file).get(bytes.clone()).is_some(), "{bytes:?}");
    let mut items: Vec<Item> = outline(sources, file);
    while let Some(item) = items.pop() {
        lies_in(file, &item.bytes);
        assert!(item.bytes.start <= item.head.start && item.head.end <= item.bytes.end, "{item:?}");
        items.extend(item.children);
    }
    format(sources, file).inspect(|edit| lies_in(file, &edit.place.bytes));
    for diagnostic in check(sources, files).diagnostics().iter().take(2) {
        fixes(sources, diagnostic).iter().for_each(|fix| project.clone().apply(&fix.edits));
    }
    for &offset in offsets {
        lies_in(file, &complete(sources, file, offset).bytes);
        hover(sources, file, offset).inspect(|hover| lies_in(file, &hover.bytes));
        definition(sources, file, offset).iter().for_each(|place| lies_in(&place.file, &place.bytes));
        references(sources, files, file, offset).iter().for_each(|it| lies_in(&it.place.file, &it.place.bytes));
        project.clone().apply(&rename(sources, files, file, offset, "é").unwrap_or_default());
    }
}

/// `ETHO_ROUNDS` asks for a longer run.
#[test]
fn no_question_about_a_damaged_file_panics() {
    let rounds = std::env::var("ETHO_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let projects = [guard("", ""), Project::examples()];
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut project = projects[random.usize(..2)].clone();
        let file = project.files[random.usize(..project.files.len())].clone();
        let (text, place) = mutated(&project.text(&file), &mut random);
        project.sources.insert(&file, text.as_str());
        let anywhere = [(); 3].map(|()| random.usize(..text.len() + 9));
        let offsets = [&[place.saturating_sub(2), place, place + 1], &anywhere[..]].concat();
        let asked = std::panic::catch_unwind(|| ask_everything(&project, &file, &offsets));
        assert!(asked.is_ok(), "seed {seed}, {file} at {offsets:?}:\n{text}");
    }
}

#[test]
fn a_file_cut_at_any_byte_keeps_the_outline_of_what_is_left() {
    for (file, first) in [("guard.ron", "Machine("), ("lib/base.ron", "\"foe("), ("guard.test.json", "\"fights")] {
        let mut project = guard("", "");
        let text = project.text(file);
        for end in text.find(first).unwrap() + first.len()..text.len() {
            project.sources.insert(file, &text[..end]);
            assert!(!outline(&project.sources, file).is_empty(), "{}", &text[..end]);
            assert!(complete(&project.sources, file, end).bytes.end <= end);
        }
    }
}

#[test]
fn the_deepest_files_are_answered() {
    let deep = format!("(root: {}Check(\"{}now", "Invert(".repeat(1000), "(".repeat(200));
    let project = Project::new(&[("deep.ron", &deep), ("deeper.ron", &"(root: [".repeat(100_000))]);
    etho_compiler::stack::with_room(true, || {
        assert_eq!(outline(&project.sources, "deep.ron").len(), 1);
        project.files.iter().for_each(|file| ask_everything(&project, file, &[20, deep.len()]));
    });
}

//! Users' text as identifiers, string literals and comments that mean nothing else in any of the languages.

use std::collections::{HashMap, HashSet};

/// The words of an identifier: lower-case ASCII letters and digits.
#[derive(Clone)]
pub struct Words(Vec<String>);

impl Words {
    /// Letters outside ASCII are spelt by their number.
    pub fn of(first: &str, name: &str) -> Self {
        let spelt = |letter: char| match letter.is_ascii() {
            true => letter.to_ascii_lowercase().to_string(),
            false => format!("u{:x}", u32::from(letter)),
        };
        let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        Self([first.to_owned()].into_iter().chain(words.map(|word| word.chars().map(spelt).collect())).collect())
    }

    pub fn snake(&self) -> String {
        self.0.join("_")
    }

    pub fn pascal(&self) -> String {
        self.0.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect()
    }

    pub fn camel(&self) -> String {
        self.0[0].clone() + &self.pascal()[self.0[0].len()..]
    }
}

/// The identifiers in use, without their word breaks, so that they differ in every style of case.
#[derive(Default)]
pub struct Taken {
    all: HashSet<String>,
    last_number: HashMap<String, u32>,
}

impl Taken {
    /// The words, with a number after them if they are taken.
    pub fn claim(&mut self, words: Words) -> Words {
        let (mut claimed, number) = (words.clone(), self.last_number.entry(words.0.concat()).or_insert(1));
        while !self.all.insert(claimed.0.concat()) {
            *number += 1;
            claimed.0 = [&words.0[..], &[number.to_string()]].concat();
        }
        claimed
    }
}

/// A literal in which only letters, digits, `_`, `.` and spaces stand as they are.
pub fn quoted(text: &str, escape: impl Fn(char) -> String) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "_. ".contains(letter);
    let inside: String =
        text.chars().map(|letter| if is_safe(letter) { letter.into() } else { escape(letter) }).collect();
    format!("\"{inside}\"")
}

/// An escape for each of a character's bytes.
pub fn by_bytes(letter: char, escape: impl Fn(u8) -> String) -> String {
    letter.to_string().bytes().map(escape).collect()
}

/// The escape of C# and TypeScript.
pub fn utf16(letter: char) -> String {
    letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}

/// Text for the rest of a line comment: it cannot end the line, continue it, or direct a tool.
pub fn comment(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_alphanumeric() || "_.,:;'()-".contains(letter) { letter } else { ' ' })
        .collect()
}

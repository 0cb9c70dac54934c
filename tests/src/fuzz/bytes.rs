//! Mutations that know nothing of a format.

use crate::generate::Rng;

/// The ends of ranges, as single bytes and as LEB128.
const NUMBERS: &[&[u8]] = &[
    &[0],
    &[1],
    &[0x7f],
    &[0xff],
    &[0x80, 0x08],
    &[0xff, 0xff, 0x03],
    &[0x80, 0x80, 0x40],
    &[0xff, 0xff, 0xff, 0xff, 0x0f],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
];

const PUNCTUATION: &[&str] =
    &["(", ")", "[", "]", "{", "}", "\"", ",", ":", "\\", "'", "/*", "-", "!", "?", ".", "\u{feff}", "é", "\n", "#"];
const WORDS: &[&str] =
    &["0", "-1", "1e40", "2147483648", "0.0000001", "1024", "none", "true", "self", "now", "Idle", "Fail"];

/// A few small changes. One that alters the length also alters that of the section which it falls in.
pub(super) fn mutate(bytes: &mut Vec<u8>, other: &[u8], rng: &mut Rng) {
    for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 3, 6]) {
        // The later half holds the state or the inputs, which lie behind the embedded behaviors.
        let at = rng.below(bytes.len()).max(rng.below(bytes.len()));
        let (byte, stretch) = (bytes[at], rng.between(1, 12).min(bytes.len() - at - 1));
        let (removed, added): (usize, Vec<u8>) = match rng.below(12) {
            0 | 1 => (1, vec![byte ^ 1 << rng.below(8)]),
            2..=4 => (1, vec![byte.wrapping_add(rng.pick(&[1, 2, 4, 0xff, 0xfe, 0xfc]))]),
            5 => (1, vec![rng.roll() as u8]),
            6 => (1, vec![rng.below(16) as u8]),
            7 | 8 => (1, rng.pick(NUMBERS).to_vec()),
            9 => (stretch, vec![]),
            10 => (0, bytes[at..at + stretch].to_vec()),
            _ => (stretch, other[rng.below(other.len() - stretch)..][..stretch].to_vec()),
        };
        resize_section(bytes, at, added.len() as i64 - removed as i64);
        bytes.splice(at..at + removed, added);
    }
    if rng.percent(1) {
        bytes.truncate(rng.below(bytes.len()));
    }
}

fn resize_section(bytes: &mut [u8], inside: usize, change: i64) {
    const FRAME: usize = 20;
    const HEADING: usize = 13;
    let mut heading = FRAME;
    while let Some(length) = bytes.get_mut(heading.saturating_add(5)..).and_then(|rest| rest.first_chunk_mut()) {
        let (start, size) = (heading + HEADING, u64::from_le_bytes(*length));
        heading = start.saturating_add(size as usize);
        if (start..heading).contains(&inside) {
            return *length = size.wrapping_add_signed(change).to_le_bytes();
        }
    }
}

/// Changes to words and punctuation, which get further into the compiler than changes to bytes.
pub(super) fn mutate_text(text: &mut Vec<u8>, other: &[u8], rng: &mut Rng) {
    let word_at = |text: &[u8], at: usize| {
        let is_apart = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
        let start = text[..at].iter().rposition(is_apart).map_or(0, |before| before + 1);
        start..text[at..].iter().position(is_apart).map_or(text.len(), |length| at + length)
    };
    for _ in 0..rng.pick(&[1, 1, 2, 4]) {
        let at = rng.below(text.len());
        let (word, stretch) = (word_at(text, at), at..(at + rng.between(1, 60)).min(text.len() - 1).max(at));
        let (place, new) = match rng.below(9) {
            0 | 1 => (word, text[word_at(text, rng.below(text.len()))].to_vec()),
            2 => (word, other[word_at(other, rng.below(other.len()))].to_vec()),
            3 => (word, rng.pick(WORDS).into()),
            4 => (at..at, rng.pick(PUNCTUATION).into()),
            5 => (at..at, rng.pick(PUNCTUATION).repeat(rng.pick(&[2, 70, 3000])).into()),
            6 => (stretch, vec![]),
            7 => (at..at, text[stretch].to_vec()),
            _ => (at..at + 1, vec![rng.roll() as u8]),
        };
        text.splice(place, new);
    }
}

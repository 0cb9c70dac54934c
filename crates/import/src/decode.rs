//! Turns a file's bytes into text.

use crate::report::{Place, Report};

/// Bytes in one file, as saved.
const MOST_BYTES: usize = 8 << 20;

/// What Windows-1252, which is what files that say Latin-1 are in, has at 0x80 to 0x9F.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Adds the file to the report and gives its number, unless it is not text. Lines end in `\n` afterwards.
pub(crate) fn add_file(path: &str, bytes: &[u8], report: &mut Report) -> Option<usize> {
    match decode(bytes) {
        Ok((text, guessed_at)) => {
            let file = report.add_file(path, &unix_lines(&text));
            if let Some(offset) = guessed_at {
                let place = Place { file, offset: unix_lines(&text[..offset]).len() };
                report.changed(place, "this file is not UTF-8 and names no other encoding; it is read as Latin-1");
            }
            Some(file)
        }
        Err(message) => {
            let file = report.add_file(path, "");
            report.malformed(Place { file, offset: 0 }, message);
            None
        }
    }
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text and, if its encoding is a guess, the offset of the first letter that depends on the guess.
fn decode(bytes: &[u8]) -> Result<(String, Option<usize>), String> {
    if bytes.len() > MOST_BYTES {
        return Err(format!("this file is larger than the {} MiB that can be imported", MOST_BYTES >> 20));
    }
    let (bytes, declared) = match bytes {
        [0xFF, 0xFE, rest @ ..] => return utf_16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => return utf_16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => return utf_16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => return utf_16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => (rest, None),
        _ => (bytes, declared_encoding(bytes)),
    };
    match declared.as_deref() {
        Some("iso88591" | "latin1" | "l1" | "windows1252" | "cp1252") => Ok((latin_1(bytes), None)),
        Some(other) if !other.starts_with("utf") && !bytes.is_ascii() => {
            Err(format!("the encoding `{other}` cannot be read; save the file as UTF-8"))
        }
        _ => Ok(match std::str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), None),
            Err(_) => (latin_1(bytes), bytes.iter().position(|byte| !byte.is_ascii())),
        }),
    }
}

/// The encoding in an XML declaration, as lower-case letters and digits.
fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = start.trim_start().strip_prefix("<?xml")?.split("?>").next()?;
    let name = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Some(name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase())
}

fn latin_1(bytes: &[u8]) -> String {
    let letter = |&byte: &u8| byte.checked_sub(0x80).and_then(|at| WINDOWS_1252.chars().nth(at.into()));
    bytes.iter().map(|byte| letter(byte).unwrap_or(char::from(*byte))).collect()
}

fn utf_16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<(String, Option<usize>), String> {
    let (pairs, odd) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    match text {
        Ok(text) if odd.is_empty() => Ok((text, None)),
        _ => Err("this file starts as UTF-16, but is cut short or damaged".to_owned()),
    }
}

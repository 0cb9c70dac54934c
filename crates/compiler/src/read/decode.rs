//! Turns the bytes of a file into text.

/// The text before the first bytes that could not be decoded, and what is wrong with them.
pub struct Undecodable {
    pub before: String,
    pub message: String,
}

/// Decodes UTF-8, UTF-16 or UTF-32, and drops any byte order marks. Without a mark, the encoding shows in where the
/// zero bytes are, because every source starts with an ASCII character.
pub fn decode(bytes: Vec<u8>) -> Result<String, Undecodable> {
    let without_marks = |mut text: String| {
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        text
    };
    let decoded = match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(&bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let (before, after) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
            let message = format!("this file is not UTF-8: the byte {:#04x} is not part of a character", after[0]);
            Undecodable { before: String::from_utf8_lossy(before).into_owned(), message }
        }),
    };
    decoded.map(without_marks).map_err(|error| Undecodable { before: without_marks(error.before), ..error })
}

/// A file's text as the compiler reads it, or why it has none. It serves the other etho crates.
pub fn decode_text(bytes: Vec<u8>) -> Result<String, String> {
    decode(bytes).map_err(|error| error.message)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (units, rest) = bytes.as_chunks();
    collect(char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok), rest, "UTF-16")
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, Undecodable> {
    let (units, rest) = bytes.as_chunks();
    collect(units.iter().copied().map(unit).map(char::from_u32), rest, "UTF-32")
}

fn collect(letters: impl Iterator<Item = Option<char>>, rest: &[u8], encoding: &str) -> Result<String, Undecodable> {
    let mut text = String::new();
    for letter in letters.chain(rest.first().map(|_| None)) {
        let Some(letter) = letter else {
            let message = format!("this file starts as {encoding}, but is damaged or cut short here");
            return Err(Undecodable { before: text, message });
        };
        text.push(letter);
    }
    Ok(text)
}

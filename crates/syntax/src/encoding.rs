//! Turns the bytes of a file into text, and back.

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why some bytes are not text. The way out is always to save the file as UTF-8.
#[derive(Clone, Debug)]
pub struct Undecodable {
    /// The text up to the first bytes that are wrong.
    pub before: String,
    /// What is wrong with them.
    pub message: String,
}

/// Decodes UTF-8, or UTF-16 if a byte order mark says so. The text has no mark.
pub fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    let mut decoder = UTF_8.new_decoder();
    // A byte of UTF-8 stays one, and two of UTF-16 become at most three.
    let mut text = String::with_capacity(bytes.len() * 3 / 2 + 16);
    let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    let message = match result {
        // UTF-32, and UTF-16 without a mark, decode to their letters with zeros between them.
        _ if text.chars().take(2).any(|letter| letter == '\0') => {
            text.clear();
            "this file is neither UTF-8 nor UTF-16 with a byte order mark".to_owned()
        }
        DecoderResult::InputEmpty => return Ok(text),
        DecoderResult::Malformed(length, after) if decoder.encoding() == UTF_8 => {
            let byte = bytes[read - usize::from(length + after)];
            format!("this file is not UTF-8: the byte {byte:#04x} is not part of a character")
        }
        _ => "this file starts as UTF-16, but is damaged or cut short here".to_owned(),
    };
    Err(Undecodable { before: text, message })
}

/// The text of a file, of which only the ASCII is right if [`decode`] refuses it. That is enough to tell what it is.
pub fn decode_lossy(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.replace('\0', "")
}

/// `text` in the encoding of `old`, and with a byte order mark if that has one.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(old).unwrap_or((UTF_8, 0));
    let mut bytes = old[..mark_length].to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

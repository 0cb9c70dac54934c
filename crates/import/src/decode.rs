//! Turns a file's bytes into text.

use encoding_rs::{Encoding, UTF_8};

use crate::report::{self, Report};

/// Bytes in one file, as saved.
const MOST_BYTES: usize = 8 << 20;

/// Adds the file to the report and gives its number, unless it is not text. Lines end in `\n` afterwards.
pub(crate) fn add_file(path: &str, bytes: &[u8], report: &mut Report) -> Option<u32> {
    let (text, error) = match declared_encoding(bytes) {
        _ if bytes.len() > MOST_BYTES => {
            (String::new(), Some(format!("this file is larger than the {} MiB that can be imported", MOST_BYTES >> 20)))
        }
        Some(encoding) => {
            let (text, _, damaged) = encoding.decode(bytes);
            (text.into_owned(), damaged.then(|| format!("this file is not the {} that it says it is", encoding.name())))
        }
        None => match etho_syntax::decode(bytes) {
            Ok(text) => (text, None),
            Err(error) => (error.before, Some(error.message + "; save it as UTF-8")),
        },
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let file = report.files.add(path, text.as_str().into());
    let Some(message) = error else { return Some(file) };
    report.malformed(report::at(file, text.find('\u{fffd}').unwrap_or(text.len())), message);
    None
}

/// The encoding that an XML declaration names, unless it is UTF-8 or UTF-16, which need no naming.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = start.trim_start().strip_prefix("<?xml")?.split("?>").next()?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?.to_lowercase();
    Encoding::for_label(label.replace("latin-", "latin").as_bytes()).filter(|named| named.output_encoding() != UTF_8)
}

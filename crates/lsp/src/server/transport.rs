//! Reads the editor's messages. Unlike `lsp_server`'s own reader, it goes on after one that it cannot make out.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::Message;

/// The most bytes in a header line.
const HEADER_BYTES: u64 = 1024;

/// Reads on a thread of its own, so that the server can tell whether more is waiting. An error of the kind
/// `InvalidInput` is one message that is not JSON-RPC; any other is the last thing to come.
pub fn listen(mut input: impl BufRead + Send + 'static) -> Receiver<io::Result<Message>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        while let Some(body) = body(&mut input).transpose() {
            let is_last = body.is_err();
            if sender.send(body.and_then(|body| parse(&body))).is_err() || is_last {
                break;
            }
        }
    });
    receiver
}

fn body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.by_ref().take(HEADER_BYTES).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match (line.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().ok()
            }
            (Some(_), _) => {}
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.by_ref().take(length).read_to_end(&mut body)?;
                return Ok((body.len() as u64 == length).then_some(body));
            }
            (None, _) => return Err(io::Error::new(io::ErrorKind::InvalidData, "a message has no `Content-Length`")),
        }
    }
}

/// An editor's buffer may hold bytes that are not UTF-8, or half of a surrogate pair. Each becomes U+FFFD, so that the
/// change that it came with is not lost.
fn parse(body: &[u8]) -> io::Result<Message> {
    let text = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)));
    parsed.map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut cleaned, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        cleaned.push_str(&rest[..at]);
        rest = &rest[at..];
        let (kept, length) = match unit(rest) {
            Some(0xd800..0xdc00) if matches!(unit(&rest[6..]), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            Some(0xd800..0xe000) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        cleaned.push_str(kept);
        rest = &rest[length..];
    }
    cleaned + rest
}

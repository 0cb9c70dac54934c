//! Writes an edited text as its file was written: in that encoding, with that mark and those line ends.

use etho_compiler::decode_text;

const ENCODINGS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.into(),
    |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
    |text| text.chars().flat_map(|letter| u32::from(letter).to_be_bytes()).collect(),
];

/// `text` in the encoding of `old`.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let before = decode_text(old.into()).unwrap_or_default();
    let mut forms = ["", "\u{feff}"].into_iter().flat_map(|mark| ENCODINGS.map(|encode| (mark, encode)));
    let form = forms.find(|(mark, encode)| encode(&format!("{mark}{before}")) == old);
    form.map_or_else(|| text.into(), |(mark, encode)| encode(&format!("{mark}{text}")))
}

/// With `\n` between its lines, as the page's editor holds it.
pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A [`plain`] text with line ends as in `old`: their own for the lines before and after the change, and the commonest
/// for those between.
pub fn ends_like(old: &str, edited: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (lines(old).collect(), lines(edited).collect());
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(|end| old.iter().filter(|line| line.1 == *end).count());
    let is_same = |(a, b): &(&(&str, &str), &(&str, &str))| a.0 == b.0 && a.1.is_empty() == b.1.is_empty();
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let between = new[head..new.len() - tail].iter();
    let between = between.map(|&(line, end)| (line, usual.filter(|_| !end.is_empty()).unwrap_or_default()));
    let all = old[..head].iter().copied().chain(between).chain(old[old.len() - tail..].iter().copied());
    all.flat_map(<[&str; 2]>::from).collect()
}

/// Each line and its end.
fn lines(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        let end;
        (end, rest) = after.split_at(if after.starts_with("\r\n") { 2 } else { after.len().min(1) });
        Some((line, end)).filter(|_| !(line.is_empty() && end.is_empty()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_is_kept() {
        for (mark, encode) in ["", "\u{feff}"].into_iter().flat_map(|mark| ENCODINGS.map(|encode| (mark, encode))) {
            let old = encode(&format!("{mark}(about: \"é🐺\")"));
            assert_eq!(encode_like(&old, "(name: \"ü\")"), encode(&format!("{mark}(name: \"ü\")")));
        }
    }

    #[test]
    fn line_ends_are_kept() {
        assert_eq!(ends_like("a\nb\r\nc\r\nd\re", "a\nx\ny\nd\ne"), "a\nx\r\ny\r\nd\re");
        assert_eq!(ends_like("a\r\nb", "a\nb\n"), "a\r\nb\r\n");
        assert_eq!(ends_like("a\r\na\r\n", "a\n"), "a\r\n");
        assert_eq!(ends_like("", "a\nb"), "a\nb");
    }
}

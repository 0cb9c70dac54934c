//! Gives an edited text the line ends that its file had.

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
    fn line_ends_are_kept() {
        assert_eq!(ends_like("a\nb\r\nc\r\nd\re", "a\nx\ny\nd\ne"), "a\nx\r\ny\r\nd\re");
        assert_eq!(ends_like("a\r\nb", "a\nb\n"), "a\r\nb\r\n");
        assert_eq!(ends_like("a\r\na\r\n", "a\n"), "a\r\n");
        assert_eq!(ends_like("", "a\nb"), "a\nb");
    }
}

//! Mends what BehaviorTree.CPP's own parser lets through, so that a strict parser can read the rest.

/// Well-formed text, if the original had only the tolerated flaws.
pub(super) struct Repaired {
    pub text: String,
    /// After each escape that was put in: the offset in `text`, and the matching one in the original.
    anchors: Vec<(usize, usize)>,
}

/// Escapes raw `&` and `<` in attributes and raw `&` in text, and blanks `--` in comments and the XML declaration,
/// which some files have after a comment or an empty line. Entities that the file may declare are left alone.
pub(super) fn repair(original: &str) -> Repaired {
    let mut repaired = Repaired { text: String::with_capacity(original.len()), anchors: Vec::new() };
    let declares_entities = original.contains("<!ENTITY");
    let (mut at, mut in_tag, mut quote) = (0, false, None);
    while let Some(letter) = original[at..].chars().next() {
        let rest = &original[at..];
        let through = |end: &str| &rest[..rest.find(end).map_or(rest.len(), |found| found + end.len())];
        let (taken, written) = match letter {
            '&' if !is_reference(rest, declares_entities) => (1, Some("&amp;".to_owned())),
            '<' if quote.is_some() => (1, Some("&lt;".to_owned())),
            '<' if rest.starts_with("<!--") => match rest[4..].find("-->") {
                Some(length) => (length + 7, Some(format!("<!--{}-->", rest[4..4 + length].replace('-', " ")))),
                None => (rest.len(), None),
            },
            '<' if rest.starts_with("<?xml ") && through("?>").ends_with("?>") => {
                (through("?>").len(), Some(" ".repeat(through("?>").len())))
            }
            '<' if rest.starts_with("<?") => (through("?>").len(), None),
            '<' if rest.starts_with("<![CDATA[") => (through("]]>").len(), None),
            _ => {
                match letter {
                    '<' => in_tag = !rest.starts_with("<!"),
                    '>' if quote.is_none() => in_tag = false,
                    '"' | '\'' if in_tag && quote.is_none() => quote = Some(letter),
                    _ if quote == Some(letter) => quote = None,
                    _ => {}
                }
                (letter.len_utf8(), None)
            }
        };
        repaired.text += written.as_deref().unwrap_or(&rest[..taken]);
        at += taken;
        if written.is_some_and(|written| written.len() != taken) {
            repaired.anchors.push((repaired.text.len(), at));
        }
    }
    repaired
}

fn is_reference(rest: &str, declares_entities: bool) -> bool {
    let body = &rest[1..];
    let end = body.find(|letter: char| !letter.is_alphanumeric() && !"#_.-".contains(letter)).unwrap_or(body.len());
    let name = &body[..end];
    let known = name.starts_with('#') || ["amp", "lt", "gt", "quot", "apos"].contains(&name);
    body[end..].starts_with(';') && (known || declares_entities && !name.is_empty())
}

impl Repaired {
    /// Where an offset in the mended text is in the original.
    pub fn original(&self, offset: usize) -> usize {
        let before = self.anchors.partition_point(|&(mended, _)| mended <= offset);
        let (mended, original) = before.checked_sub(1).map_or((0, 0), |last| self.anchors[last]);
        original + offset - mended
    }
}

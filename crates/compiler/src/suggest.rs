//! Finds the name that was probably meant, and quotes users' text in messages.

/// The help for an unknown name, if one of `known` is near it.
pub fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let meant = nearest(written, known)?;
    let case = if meant.to_lowercase() == written.to_lowercase() { " Letter case matters." } else { "" };
    Some(format!("did you mean `{}`?{case}", excerpt(meant)))
}

/// The nearest of `known`, if a slip of the fingers could explain the difference. Ties go to the first by name.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Distances cost the product of the lengths, so both the lengths and the number of comparisons are bounded.
    const LONGEST: usize = 64;
    const COMPARISONS: usize = 2000;
    if written.len() > LONGEST {
        return None;
    }
    let lowered = written.to_lowercase();
    let allowed = (lowered.chars().count() + 1).div_euclid(3).max(1);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(written.len()) <= allowed + 1 && *name != written)
        .take(COMPARISONS)
        .map(|name| (strsim::osa_distance(&lowered, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= allowed && *distance < name.len().max(written.len()))
        .min()
        .map(|(_, name)| name)
}

/// Up to a dozen names in backticks, as "`a`, `b` or `c`".
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const SHOWN: usize = 12;
    let mut names: Vec<String> = names.into_iter().take(SHOWN + 1).map(|name| format!("`{}`", excerpt(name))).collect();
    if let Some(more) = names.get_mut(SHOWN) {
        *more = "others".to_owned();
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// `text` on one short line, with control characters spelt out, so that it cannot disturb a terminal or a log.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    let mut shown = String::new();
    for (count, letter) in text.chars().enumerate() {
        match letter {
            _ if count == LONGEST => return shown + "…",
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}' => shown.extend(letter.escape_unicode()),
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

/// What to write for a node that other behavior libraries have and etho lacks.
pub fn node_from_elsewhere(name: &str) -> Option<&'static str> {
    Some(match &*name.to_lowercase().replace('_', "") {
        "switch" | "switch2" | "switch3" | "switch4" | "match" | "case" | "branch" => {
            "to choose by a value, put an `If` in the `else` of another. To follow the value as it changes, use a \
             `ReactiveSelector` with a `Guard` for each case, or a `Machine` with a state for each"
        }
        "ifelse" | "ifthenelse" | "conditional" => "write `If`, which has `when`, `then` and `else`",
        "fallback" | "priority" | "priorityselector" | "or" => "write `Selector`",
        "reactivefallback" | "activeselector" | "dynamicselector" => "write `ReactiveSelector`",
        "randomselector" | "randomchoice" | "weightedrandom" => "write `Random`",
        "not" | "inverter" => "write `Invert`",
        "succeeder" | "alwayssucceed" | "alwayssuccess" | "optional" => {
            "write `ForceSuccess` around a node, or `Succeed` alone"
        }
        "failer" | "alwaysfail" | "alwaysfailure" => "write `ForceFailure` around a node, or `Fail` alone",
        "loop" | "forever" | "repeatforever" | "repeater" | "untilfail" | "repeatuntilfail" => {
            "write `Repeat`, which without `times` goes on until its child fails"
        }
        "untilsuccess" | "retryuntilsuccessful" => {
            "write `Retry`, which without `times` goes on until its child succeeds"
        }
        "while" | "whiledo" => "write a `Guard` around a `Repeat`",
        "condition" | "test" => "write `Check`, with an expression",
        "action" | "task" | "leaf" | "call" | "run" | "subtree" => "write `Do`, with the name of an action or a tree",
        "set" | "assign" | "setblackboard" | "script" => "write `Do`, with a statement such as `count += 1`",
        "delay" | "sleep" | "pause" => "write `Wait`, with the seconds",
        "statemachine" | "statechart" | "fsm" => "write `Machine`",
        "goap" => "write `Planner`",
        _ => return None,
    })
}

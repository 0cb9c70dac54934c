//! Values as Lua source. Each can stand as an operand.

use std::fmt::{Display, Write};

/// A string with just these bytes, on one line and in ASCII.
pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => quoted.extend(['\\', byte.into()]),
            b' '..=b'~' => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:03}"),
        }
    }
    quoted + "\""
}

/// The double that equals a float.
pub fn float(value: f32) -> String {
    double(value.into())
}

pub fn double(value: f64) -> String {
    match value {
        // Lua 5.1 keeps one constant for both zeros, so the negative one must be computed.
        0.0 if value.is_sign_negative() => "(-1 / math.huge)".into(),
        f64::INFINITY => "math.huge".into(),
        f64::NEG_INFINITY => "(-math.huge)".into(),
        wide if wide.is_nan() => "(math.huge - math.huge)".into(),
        wide if wide < 0.0 => format!("({wide:?})"),
        wide => format!("{wide:?}"),
    }
}

/// A whole number.
pub fn int(value: i32) -> String {
    if value < 0 { format!("({value})") } else { value.to_string() }
}

/// A table constructor.
pub fn table(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("{{{}}}", joined(items))
}

/// The items with commas between.
pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A table constructor whose keys are users' names, one to a line.
pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let lines: String = entries.into_iter().map(|(key, value)| format!("\n[{}] = {value},", string(key))).collect();
    format!("{{{lines}}}")
}

//! Reads JSON values that know their place, keeping the order of an object's entries.

use std::collections::HashMap;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::report::{Place, Report};

/// A well-formed value that is parsed when asked for.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    text: &'a str,
    pub place: Place,
}

impl<'a> Json<'a> {
    pub fn read(file: usize, text: &'a str, report: &mut Report) -> Option<Self> {
        match serde_json::from_str(text) {
            Ok(raw) => Some(Self { text, place: Place { file, offset: 0 } }.part(raw)),
            Err(error) => {
                let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                let place = Place { file, offset: line + error.column().saturating_sub(1) };
                report.malformed(place, format!("malformed JSON: {cause}"));
                None
            }
        }
    }

    pub fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.text).ok()
    }

    /// `what` describes a `T`, for the error.
    pub fn expect<T: Deserialize<'a>>(self, what: &str, report: &mut Report) -> Option<T> {
        self.get().or_else(|| {
            report.malformed(self.place, format!("expected {what}"));
            None
        })
    }

    pub fn items(self, report: &mut Report) -> Vec<Self> {
        let items: Vec<&RawValue> = self.expect("a list", report).unwrap_or_default();
        items.into_iter().map(|raw| self.part(raw)).collect()
    }

    /// Of two entries with one name the last counts, as in JavaScript.
    pub fn entries(self, report: &mut Report) -> Vec<(String, Self)> {
        let Entries(written) = self.expect("an object", report).unwrap_or(Entries(Vec::new()));
        let mut entries: Vec<(String, Self)> = Vec::new();
        let mut positions = HashMap::new();
        for (name, raw) in written {
            let position = *positions.entry(name.clone()).or_insert(entries.len());
            match entries.get_mut(position) {
                Some((_, earlier)) => {
                    report.ignored(earlier.place, format!("`{name}` is given again below, so this value is left out"));
                    *earlier = self.part(raw);
                }
                None => entries.push((name, self.part(raw))),
            }
        }
        entries
    }

    /// `raw` is borrowed from this value's text.
    fn part(self, raw: &'a RawValue) -> Self {
        let offset = self.place.offset + (raw.get().as_ptr().addr() - self.text.as_ptr().addr());
        Self { text: raw.get(), place: Place { offset, ..self.place } }
    }
}

struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

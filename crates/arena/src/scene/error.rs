//! Mistakes in a scene. The arena never sees a file's text, so it names a place by the way to it.

use std::fmt;
use std::ops::RangeInclusive;

/// A mistake in a scene, or between a scene and its behaviors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError {
    /// The way to the place: fields' names, maps' keys, variants' names and positions in lists, as in `spawns 2 at`.
    pub path: Vec<String>,
    /// What is wrong.
    pub message: String,
    /// A way out.
    pub help: Option<String>,
}

impl SceneError {
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.path.join("."), self.message)?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}

impl std::error::Error for SceneError {}

/// A place in a scene.
#[derive(Clone, Debug, Default)]
pub(crate) struct At(pub Vec<String>);

impl At {
    pub fn root(field: &str) -> Self {
        Self(vec![field.into()])
    }

    pub fn then(&self, step: impl ToString) -> Self {
        Self([&self.0[..], &[step.to_string()]].concat())
    }

    pub fn error(&self, message: impl Into<String>) -> SceneError {
        SceneError { path: self.0.clone(), message: message.into(), help: None }
    }

    /// The error for a name that is none of `known`.
    pub fn unknown<'a>(&self, message: String, name: &str, known: impl Iterator<Item = &'a str>) -> SceneError {
        let known: Vec<&str> = known.take(1000).collect();
        match similar_name(name, known.iter().copied()) {
            Some(near) => self.error(message).with_help(format!("did you mean `{near}`?")),
            None if (1..=24).contains(&known.len()) => {
                self.error(message).with_help(format!("there is `{}`", known.join("`, `")))
            }
            None => self.error(message),
        }
    }
}

/// The known name of which `name` may be a misspelling.
pub(crate) fn similar_name<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let slips = |other: &&str| {
        if name.len().max(other.len()) > 64 { usize::MAX } else { strsim::osa_distance(name, other) }
    };
    known.take(1000).min_by_key(slips).filter(|near| slips(near) <= name.len().div_ceil(3))
}

/// Collects mistakes. Each check gives a harmless value in place of a wrong one, so that checking can go on.
#[derive(Default)]
pub(crate) struct Errors(Vec<SceneError>);

impl Errors {
    const MOST: usize = 200;

    pub fn push(&mut self, error: SceneError) {
        if self.0.len() < Self::MOST && !self.0.contains(&error) {
            self.0.push(error);
        }
    }

    pub fn finish<T>(self, value: T) -> Result<T, Vec<SceneError>> {
        if self.0.is_empty() { Ok(value) } else { Err(self.0) }
    }

    /// The value of the field `name` of what is at `at`, which must be in the range.
    pub fn within<T: PartialOrd + Copy + fmt::Display>(
        &mut self,
        at: &At,
        name: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> T {
        if !range.contains(&value) {
            self.push(at.then(name).error(format!(
                "`{name}` must be from {} to {}, not {value}",
                range.start(),
                range.end()
            )));
            return *range.start();
        }
        value
    }

    /// The position of a name among the scene's own of that kind.
    pub fn find<'a>(
        &mut self,
        at: &At,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<usize> {
        self.find_in(at, ("this scene", kind), name, known)
    }

    /// The same among those of any owner, as a message calls it.
    pub fn find_in<'a>(
        &mut self,
        at: &At,
        (owner, kind): (&str, &str),
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<usize> {
        let position = known.clone().position(|other| other == name);
        if position.is_none() {
            self.push(at.unknown(format!("{owner} has no {kind} named `{name}`"), name, known));
        }
        position
    }
}

//! The files that a new behavior starts from, in `etho init` and in the studio.

use etho_compiler::read::Name;
use etho_compiler::split_path;
use etho_syntax::Notation;
use etho_syntax::literal::quote;

/// A behavior to start from.
#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Template {
    /// What it is chosen by.
    pub name: &'static str,
    /// A line on what it is for.
    pub about: &'static str,
    /// The usual name of its file.
    pub file: &'static str,
    #[serde(skip)]
    source: &'static str,
    /// It names the behavior by `file`.
    #[serde(skip)]
    test: Option<&'static str>,
}

macro_rules! tested {
    ($name:literal, $file:literal, $about:literal) => {
        Template {
            name: $name,
            about: $about,
            file: $file,
            source: include_str!(concat!("../templates/", $name, ".ron")),
            test: Some(include_str!(concat!("../templates/", $name, ".test.ron"))),
        }
    };
}

/// The first is the default.
pub const TEMPLATES: [Template; 6] = [
    tested!("tree", "guard.ron", "A behavior tree: branches in order of priority"),
    tested!("machine", "sentry.ron", "A state machine: modes, and the ways between them"),
    tested!("utility", "medic.ron", "Utility: options that are scored, of which the best runs"),
    tested!("planner", "camper.ron", "A planner (GOAP): a goal, and actions to reach it with"),
    Template {
        name: "empty",
        about: "A behavior that does nothing yet",
        file: "behavior.ron",
        source: "(\n    root: Idle,\n)\n",
        test: None,
    },
    Template {
        name: "library",
        about: "Declarations and trees for other files to use",
        file: "library.ron",
        source: "(\n    trees: {\"rest\": Wait(1)},\n)\n",
        test: None,
    },
];

impl Template {
    /// The one of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TEMPLATES.iter().find(|template| template.name == name)
    }

    /// The path and the text of a behavior at `path`, and of its test. `None` unless that is the path of a source.
    pub fn files(&self, path: &str) -> Option<Vec<(String, String)>> {
        let notation = Name::of(path).filter(|name| name.kind() == etho_compiler::FileKind::Source)?.notation;
        let (stem, extension) = path.rsplit_once('.')?;
        let [usual, own] = [self.file, split_path(path).1].map(|name| quote(name, Notation::Ron));
        let test =
            self.test.map(|test| (format!("{stem}.test.{extension}"), "new.test.ron", test.replace(&usual, &own)));
        let files = [(path.to_owned(), "new.ron", self.source.to_owned())].into_iter().chain(test);
        files
            .map(|(path, kind, text)| Some((path, crate::convert(kind, text.as_bytes(), notation).ok()?.text)))
            .collect()
    }
}

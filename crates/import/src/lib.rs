//! Translates SCXML, BehaviorTree.CPP and goap-solver files to etho sources, and etho machines to SCXML.
//!
//! An import runs as the original does, and what cannot be translated is an error at its place in the original.
//! Warnings say what had to be guessed, and what the game must supply.
//!
//! ```
//! use etho_compiler::MemorySources;
//! use etho_import::{Options, import};
//!
//! let chart = r#"<scxml><state id="shut"><transition event="push" target="open"/></state><state id="open"/></scxml>"#;
//! let translation = import(&MemorySources::new().with("door.scxml", chart), "door.scxml", &Options::new());
//! assert!(translation.diagnostics().is_empty());
//! assert!(translation.output().unwrap().contains(r#"(to: "open", on: "push")"#));
//! ```

mod btcpp;
mod decode;
mod detect;
mod export;
mod goap;
mod names;
mod pipeline;
mod report;
mod script;
mod scxml;
mod xml;

use etho_compiler::Diagnostic;

pub use export::export_scxml;
pub use pipeline::import;

/// A part of the source that an import writes, with where in the original it comes from.
type Value = etho_syntax::Value<etho_syntax::Span>;

/// A format that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// W3C SCXML 1.0.
    Scxml,
    /// BehaviorTree.CPP's XML, versions 3 and 4.
    Btcpp,
    /// The JSON of the goap-solver package.
    GoapSolver,
}

/// How to import. By default the format is told from the content, and the source is written in RON.
#[derive(Clone, Debug, Default)]
pub struct Options {
    format: Option<Format>,
    models: Vec<String>,
    include_paths: Vec<String>,
    json: bool,
}

/// The result of an import or an export.
#[derive(Clone, Debug)]
pub struct Translation {
    output: Option<String>,
    report: etho_compiler::Report,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the file as this format, whatever it looks like.
    #[must_use]
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Adds a file whose `TreeNodesModel` describes the nodes of a BehaviorTree.CPP tree.
    #[must_use]
    pub fn model(mut self, path: &str) -> Self {
        self.models.push(path.to_owned());
        self
    }

    /// Adds a folder in which the files that a BehaviorTree.CPP file includes, and ROS packages, are looked for.
    #[must_use]
    pub fn include_path(mut self, folder: &str) -> Self {
        self.include_paths.push(folder.to_owned());
        self
    }

    /// Whether to write JSON, which cannot keep comments, instead of RON.
    #[must_use]
    pub fn json(self, json: bool) -> Self {
        Self { json, ..self }
    }
}

impl Translation {
    /// The translated file. It is `None` exactly when a diagnostic is an error.
    pub fn output(&self) -> Option<&str> {
        self.output.as_deref()
    }

    /// Errors, or else warnings, in order of their place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.report.diagnostics()
    }

    /// The decoded text of a file that a diagnostic names.
    pub fn text(&self, file: &str) -> Option<&str> {
        self.report.text(file)
    }
}

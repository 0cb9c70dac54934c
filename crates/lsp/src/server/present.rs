//! Puts answers into the protocol's types, as far as the editor understands them.

use std::collections::HashMap;
use std::ops::Range;

use etho_compiler::{Diagnostic, Severity, Sources};
use etho_ide::index::read_text;
use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::Capabilities;
use super::lines::Lines;
use super::workspace::Workspace;
use etho_ide::{Completion, Completions, Description, Edit, Hover, Item, Kind};

/// Items below this depth of an outline are listed side by side, since editors' JSON readers have a limit of depth.
const OUTLINE_DEPTH: usize = 40;

pub(super) struct Presenter<'a> {
    workspace: &'a Workspace<'a>,
    editor: Capabilities,
    /// The files that answers have referred to, by path.
    files: HashMap<String, File<'a>>,
}

struct File<'a> {
    uri: lsp::Uri,
    /// The lines of the open document, or else those read from the disk.
    lines: Result<&'a Lines, Lines>,
}

impl<'a> Presenter<'a> {
    pub fn new(workspace: &'a Workspace<'a>, editor: Capabilities) -> Self {
        Self { workspace, editor, files: HashMap::new() }
    }

    fn file(&mut self, path: &str) -> &File<'a> {
        self.files.entry(path.to_owned()).or_insert_with(|| {
            let open = self.workspace.document(&self.workspace.identify(path)).map(|document| &document.lines);
            let closed = || Lines::new(read_text(self.workspace, path).unwrap_or_default(), self.editor.encoding);
            File { uri: self.workspace.uri(path), lines: open.ok_or_else(closed) }
        })
    }

    pub fn lines(&mut self, path: &str) -> &Lines {
        self.file(path).lines.as_ref().map_or_else(|closed| closed, |open| *open)
    }

    pub fn location(&mut self, path: &str, bytes: &Range<usize>) -> lsp::Location {
        lsp::Location { uri: self.file(path).uri.clone(), range: self.lines(path).range(bytes.clone()) }
    }

    pub fn edit(&mut self, edit: Edit) -> lsp::TextEdit {
        lsp::TextEdit { range: self.lines(&edit.place.file).range(edit.place.bytes), new_text: edit.text }
    }

    pub fn edits(&mut self, edits: Vec<Edit>) -> lsp::WorkspaceEdit {
        let mut changes: HashMap<lsp::Uri, Vec<lsp::TextEdit>> = HashMap::new();
        for edit in edits {
            changes.entry(self.file(&edit.place.file).uri.clone()).or_default().push(self.edit(edit));
        }
        lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related().iter().map(|related| lsp::DiagnosticRelatedInformation {
            location: self.location(related.location().file(), &related.location().bytes()),
            message: related.message().to_owned(),
        });
        let related: Vec<_> = related.collect();
        let (code, place) = (diagnostic.code().name(), diagnostic.location());
        let help = diagnostic.help().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        lsp::Diagnostic {
            range: self.lines(place.file()).range(place.bytes()),
            severity: Some(match diagnostic.severity() {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                _ => lsp::DiagnosticSeverity::Warning,
            }),
            code: Some(lsp::Code::String(code.to_owned())),
            source: Some("etho".to_owned()),
            message: lsp::Message::String(format!("{}{help}", diagnostic.message())),
            tags: code.starts_with("unused-").then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: (!related.is_empty()).then_some(related),
            ..Default::default()
        }
    }

    pub fn completions(&mut self, path: &str, found: &Completions) -> Vec<lsp::CompletionItem> {
        let range = self.lines(path).range(found.bytes.clone());
        let item = |(rank, completion): (usize, &Completion)| {
            let (description, is_snippet) =
                (&completion.description, self.editor.snippets && !completion.stops.is_empty());
            let new_text = if is_snippet { snippet(completion) } else { completion.text.clone() };
            let about = Some(self.markup(self.about(description))).filter(|about| !about.value.is_empty());
            lsp::CompletionItem {
                label: completion.label.clone(),
                kind: Some(icons(description.kind).0),
                detail: Some(heading(description)),
                documentation: about.map(lsp::Documentation::MarkupContent),
                sort_text: Some(format!("{rank:06}")),
                insert_text_format: is_snippet.then_some(lsp::InsertTextFormat::Snippet),
                text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit { range, new_text })),
                ..Default::default()
            }
        };
        found.items.iter().enumerate().map(item).collect()
    }

    pub fn hover(&mut self, path: &str, hover: Hover) -> lsp::Hover {
        let mut heading = heading(&hover.description);
        if self.editor.markdown {
            let longest = heading.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            heading = format!("{fence}\n{heading}\n{fence}", fence = "`".repeat(longest.max(2) + 1));
        }
        let file = hover.declared_in.as_ref().and_then(|path| path.rsplit('/').next());
        let origin = file.map(|name| self.plain(&format!("Declared in {name}"))).unwrap_or_default();
        let mut parts = vec![heading, self.about(&hover.description), origin];
        parts.retain(|part| !part.is_empty());
        let contents = lsp::Contents::MarkupContent(self.markup(parts.join("\n\n")));
        lsp::Hover { contents, range: Some(self.lines(path).range(hover.bytes)) }
    }

    fn about(&self, description: &Description) -> String {
        if description.is_markdown { description.about.clone() } else { self.plain(&description.about) }
    }

    /// A user's text, kept from being read as markup.
    fn plain(&self, text: &str) -> String {
        let is_markup = |letter: char| self.editor.markdown && "\\`*_[]<>#&|~!$".contains(letter);
        text.chars().flat_map(|letter| is_markup(letter).then_some('\\').into_iter().chain([letter])).collect()
    }

    fn markup(&self, value: String) -> lsp::MarkupContent {
        let kind = if self.editor.markdown { lsp::MarkupKind::Markdown } else { lsp::MarkupKind::PlainText };
        lsp::MarkupContent { kind, value }
    }

    pub fn outline(&mut self, path: &str, items: &[Item]) -> Value {
        let depth = if self.editor.nested_outline { OUTLINE_DEPTH } else { 0 };
        let mut symbols = Vec::new();
        self.symbols(path, items, depth, &mut symbols);
        symbols.into()
    }

    fn symbols(&mut self, path: &str, items: &[Item], depth: usize, symbols: &mut Vec<Value>) {
        for item in items {
            // Editors refuse a blank name.
            let name = if item.name.trim().is_empty() { "\"\"" } else { &item.name };
            let (mut symbol, location) =
                (json!({"name": name, "kind": icons(item.kind).1}), self.location(path, &item.bytes));
            if self.editor.nested_outline {
                symbol["detail"] = json!(item.detail);
                symbol["range"] = json!(location.range);
                symbol["selectionRange"] = json!(self.lines(path).range(item.head.clone()));
            } else {
                symbol["location"] = json!(location);
            }
            if depth > 0 {
                let mut children = Vec::new();
                self.symbols(path, &item.children, depth - 1, &mut children);
                symbol["children"] = children.into();
                symbols.push(symbol);
            } else {
                symbols.push(symbol);
                self.symbols(path, &item.children, 0, symbols);
            }
        }
    }
}

/// `input hp: float`. What is part of a file's structure is shown just as it is written.
fn heading(description: &Description) -> String {
    match description.kind {
        Kind::Node | Kind::Field | Kind::Setting | Kind::Keyword => description.code.clone(),
        kind => format!("{} {}", kind.word(), description.code),
    }
}

fn snippet(completion: &Completion) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
    let (mut snippet, mut done) = (String::new(), 0);
    for (&stop, number) in completion.stops.iter().zip(1..) {
        snippet += &format!("{}${number}", escaped(&completion.text[done..stop]));
        done = stop;
    }
    snippet + &escaped(&completion.text[done..])
}

fn icons(kind: Kind) -> (lsp::CompletionItemKind, lsp::SymbolKind) {
    use lsp::{CompletionItemKind as Listed, SymbolKind as Outlined};
    match kind {
        Kind::Input | Kind::Var | Kind::Shared | Kind::Parameter | Kind::Element | Kind::Local => {
            (Listed::Variable, Outlined::Variable)
        }
        Kind::Param | Kind::Value | Kind::Token | Kind::Curve => (Listed::Constant, Outlined::Constant),
        Kind::Action | Kind::Command | Kind::PlanAction | Kind::UtilityOption => (Listed::Method, Outlined::Method),
        Kind::Query | Kind::Function | Kind::Statement | Kind::Def | Kind::Tree | Kind::Test => {
            (Listed::Function, Outlined::Function)
        }
        Kind::Enum | Kind::Record | Kind::Type => (Listed::Struct, Outlined::Struct),
        Kind::Event => (Listed::Event, Outlined::Event),
        Kind::State => (Listed::Class, Outlined::Class),
        Kind::Node => (Listed::Constructor, Outlined::Constructor),
        Kind::Member | Kind::Field => (Listed::Field, Outlined::Field),
        Kind::Variant | Kind::Setting | Kind::Warning => (Listed::EnumMember, Outlined::EnumMember),
        Kind::ActionSet | Kind::Goal | Kind::Agent => (Listed::Module, Outlined::Object),
        Kind::Keyword => (Listed::Keyword, Outlined::Key),
        Kind::File => (Listed::File, Outlined::File),
        Kind::Folder => (Listed::Folder, Outlined::File),
    }
}

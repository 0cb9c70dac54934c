//! Checks the files that an edit bears on, and publishes what has changed.

use std::collections::{BTreeSet, HashMap};

use etho_compiler::{Diagnostic, Sources};
use etho_ide::Ownership;
use gen_lsp_types as lsp;
use serde_json::json;

use super::Server;
use super::present::Presenter;
use super::workspace::Identity;

/// What the editor shows for each file that has diagnostics.
pub(super) type Published = HashMap<Identity, FileDiagnostics>;

pub(super) struct FileDiagnostics {
    uri: lsp::Uri,
    /// Each diagnostic, as the compiler gave it and as it was sent.
    pub diagnostics: Vec<(Diagnostic, lsp::Diagnostic)>,
}

impl Server<'_> {
    /// Whether the diagnostics of all edited files and their users are out.
    pub(super) fn is_checked(&self) -> bool {
        self.edited.is_empty() && !self.is_stale
    }

    /// Checks the edited files with their users or, if there are none, the files that those edits have affected.
    ///
    /// A library's warnings, and some errors in its trees, depend on all its users. So an edit is followed up in the
    /// files that it uses, but only later: they may have very many other users.
    pub(super) fn check_next(&mut self) {
        if self.is_stale {
            self.search();
        }
        let edited = std::mem::take(&mut self.edited);
        if edited.is_empty() {
            let affected = self.workspace.with_used(&std::mem::take(&mut self.affected));
            return self.check(&affected, &edited);
        }
        let files = self.workspace.with_users(&edited);
        self.affected.extend(self.workspace.with_used(&files).difference(&files).cloned());
        self.check(&files, &edited);
    }

    fn check(&mut self, files: &BTreeSet<Identity>, edited: &BTreeSet<Identity>) {
        let ours = self.workspace.ours(&self.workspace.with_users(files));
        let report = etho_ide::check_with(&self.workspace, &ours, etho_debugger::plan::check_goals);
        let (mut found, mut presenter) = (Published::new(), Presenter::new(&self.workspace, self.editor));
        for diagnostics in report.diagnostics().chunk_by(|a, b| a.location().file() == b.location().file()) {
            let path = diagnostics[0].location().file();
            let file = self.workspace.identify(path);
            if files.contains(&file) {
                let new = || FileDiagnostics { uri: self.workspace.uri(path), diagnostics: Vec::new() };
                let sent = diagnostics.iter().map(|diagnostic| (diagnostic.clone(), presenter.diagnostic(diagnostic)));
                found.entry(file).or_insert_with(new).diagnostics.extend(sent);
            }
        }
        for file in files {
            let (old, new) = (self.published.remove(file), found.remove(file));
            let open = self.workspace.document(file).map(|document| (document.uri.clone(), document.version));
            // An edit is answered even if nothing has changed, so that the editor knows that what it shows still holds.
            let is_awaited =
                open.is_some() && edited.contains(file) && self.workspace.ownership(file) == Ownership::Ours;
            let uri = new.as_ref().map(|new| &new.uri).or(open.as_ref().map(|(uri, _)| uri));
            if let Some(old) = old.as_ref().filter(|old| Some(&old.uri) != uri) {
                self.notify("textDocument/publishDiagnostics", json!({"uri": old.uri, "diagnostics": []}));
            }
            let (before, now) = (sent(old.as_ref().filter(|old| Some(&old.uri) == uri)), sent(new.as_ref()));
            if let Some(uri) = uri.filter(|_| is_awaited || before != now) {
                let mut params = json!({"uri": uri, "diagnostics": now});
                if let Some((_, version)) = &open {
                    params["version"] = json!(version);
                }
                self.notify("textDocument/publishDiagnostics", params);
            }
            self.published.extend(new.map(|new| (file.clone(), new)));
        }
    }
}

fn sent(shown: Option<&FileDiagnostics>) -> Vec<&lsp::Diagnostic> {
    shown.into_iter().flat_map(|shown| &shown.diagnostics).map(|(_, sent)| sent).collect()
}

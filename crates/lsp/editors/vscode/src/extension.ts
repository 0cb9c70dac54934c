// Starts `etho lsp` for RON and JSON files. The server itself passes over those that are not etho's.

import { commands, type ExtensionContext, window, workspace, WorkspaceEdit } from "vscode";
import { DocumentFormattingRequest, LanguageClient } from "vscode-languageclient/node";

const ron = { scheme: "file", language: "ron" };
const json = ["json", "jsonc"].map((language) => ({ scheme: "file", language }));

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const outputChannel = window.createOutputChannel("etho", { log: true });
  const restart = async () => {
    await deactivate();
    const command = workspace.getConfiguration("etho").get("path", "etho");
    const options = { documentSelector: [ron, ...json], outputChannel };
    const started = new LanguageClient("etho", { command, args: ["lsp"] }, options);
    formatOnlyRon(started);
    client = started;
    await started.start().catch(() => {
      void window.showErrorMessage(`Cannot start "${command} lsp". Install etho, or name it in the setting etho.path.`);
    });
  };
  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("etho.restart", restart),
    commands.registerCommand("etho.format", format),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("etho.path") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.stop();
}

/** With a second formatter for JSON, VS Code would ask which one to use in every JSON file. */
function formatOnlyRon(starting: LanguageClient): void {
  const feature = starting.getFeature(DocumentFormattingRequest.method);
  const initialize = feature.initialize.bind(feature);
  feature.initialize = (capabilities) => initialize(capabilities, [ron]);
}

async function format(): Promise<void> {
  const [document, running] = [window.activeTextEditor?.document, client];
  if (!document || !running?.isRunning()) return;
  const { version } = document;
  const edits = await running.sendRequest(DocumentFormattingRequest.type, {
    textDocument: running.code2ProtocolConverter.asTextDocumentIdentifier(document),
    options: { tabSize: 4, insertSpaces: true },
  });
  const change = new WorkspaceEdit();
  change.set(document.uri, await running.protocol2CodeConverter.asTextEdits(edits ?? []));
  if (document.version === version) await workspace.applyEdit(change);
}

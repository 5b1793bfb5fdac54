// Starts `wh lsp` and hands it the editor's files. Every feature is the server's.
import { commands, window, workspace, type ExtensionContext } from 'vscode';
import { LanguageClient, type Middleware } from 'vscode-languageclient/node';

let stopClient: (() => Promise<void>) | undefined;

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  subscriptions.push(
    commands.registerCommand('wh.restart', restart),
    workspace.onDidChangeConfiguration(async (change) => change.affectsConfiguration('wh') && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await stopClient?.();
}

async function restart(): Promise<void> {
  await deactivate();
  const settings = workspace.getConfiguration('wh');
  const [command = 'wh', ...words] = settings.get<string[]>('command', []);
  const args = [...words, 'lsp', '--stdio', ...settings.get<string[]>('arguments', [])];
  // On Windows, npm installs a command as a batch file, which only a shell can start.
  const options = { shell: process.platform === 'win32' };
  // Other extensions give these files languages of their own, such as jinja-sql.
  const documentSelector = [{ scheme: 'file', pattern: '**/*.{sql,yml,yaml,md}' }];
  const client = new LanguageClient('wh', { command, args, options }, { documentSelector, middleware });
  stopClient = async () => {
    if (client.isRunning()) await client.stop();
  };
  await client.start();
}

const middleware: Middleware = {
  /** A lens says what its command is about, but the command palette doesn't. */
  executeCommand(command, given, next) {
    const editor = window.activeTextEditor;
    if (given.length > 0 || !editor) return next(command, given);
    const { line, character } = editor.selection.active;
    return next(command, [{ uri: editor.document.uri.toString(), position: { line, character } }]);
  },
};

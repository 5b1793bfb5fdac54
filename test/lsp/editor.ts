import { existsSync, renameSync } from 'node:fs';
import { relative } from 'node:path';
import { PassThrough } from 'node:stream';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import * as lsp from 'vscode-languageserver/node';
import { runCommand } from '../../src/cli/main.ts';
import { afterEachFile } from '../support/after-file.ts';
import { TestProject, type Files } from '../support/project.ts';

const editors: Editor[] = [];
afterEachFile(() => Promise.all(editors.splice(0).map((editor) => editor.quit())));

const CAPABILITIES = { workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ['rename'] } } };

/** Talks to `wh lsp` over the protocol. A place is a file and a piece of its text, with `‸` for the cursor. */
export class Editor {
  readonly project: TestProject;
  readonly connection: lsp.ProtocolConnection;
  readonly published = new Map<string, lsp.Diagnostic[]>();
  private readonly buffers = new Map<string, string>();
  private readonly logged: string[] = [];
  private readonly ended: Promise<number>;
  private onPublish = () => {};
  private quitting: Promise<number> | undefined;
  private version = 0;

  private constructor(project: TestProject, flags: string[]) {
    const [toServer, toClient] = [new PassThrough(), new PassThrough()];
    const io = { stdin: () => toServer, stdout: toClient, env: { ...process.env, ...project.env } };
    this.project = project;
    this.ended = runCommand(['lsp', '--stdio', ...flags], io);
    this.connection = lsp.createProtocolConnection(toClient, toServer);
    this.connection.onNotification(lsp.LogMessageNotification.type, ({ message }) => void this.logged.push(message));
    this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, ({ uri, diagnostics }) => {
      this.published.set(this.nameOf(uri), diagnostics);
      this.onPublish();
    });
    this.connection.listen();
  }

  static async start(
    files: Files | TestProject,
    { flags = [] as string[], capabilities = CAPABILITIES as object } = {},
  ) {
    const editor = new Editor(files instanceof TestProject ? files : new TestProject(files), flags);
    editors.push(editor);
    await editor.request('initialize', { processId: null, rootUri: editor.uriOf(''), capabilities });
    await editor.connection.sendNotification('initialized', {});
    return editor;
  }

  /** Gives the exit code. The server logs nothing but its own faults. */
  quit() {
    return (this.quitting ??= (async () => {
      await this.connection.sendRequest('shutdown');
      await this.connection.sendNotification('exit');
      expect(this.logged).toEqual([]);
      return this.ended;
    })());
  }

  request(method: string, params: object) {
    return this.connection.sendRequest<ReturnType<typeof JSON.parse>>(method, params);
  }

  uriOf(file: string) {
    return pathToFileURL(this.project.path(file)).href;
  }

  textOf(file: string) {
    return this.buffers.get(file) ?? this.project.read(file);
  }

  /** Puts the text in the file's buffer, without saving it. */
  async type(file: string, text = this.textOf(file)) {
    const textDocument = { uri: this.uriOf(file), version: ++this.version };
    const isOpen = this.buffers.has(file);
    this.buffers.set(file, text);
    await (isOpen
      ? this.connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] })
      : this.connection.sendNotification('textDocument/didOpen', {
          textDocument: { ...textDocument, languageId: 'sql', text },
        }));
  }

  replace(file: string, before: string, after: string) {
    expect(this.textOf(file)).toContain(before);
    return this.type(file, this.textOf(file).replace(before, after));
  }

  /** Unsaved text is dropped. */
  async closeAll() {
    for (const file of this.buffers.keys())
      await this.connection.sendNotification('textDocument/didClose', { textDocument: { uri: this.uriOf(file) } });
    this.buffers.clear();
  }

  async saveAll() {
    this.project.write(Object.fromEntries(this.buffers));
    await this.closeAll();
  }

  at(method: string, file: string, place: string, more = {}) {
    const start = this.textOf(file).indexOf(place.replace('‸', ''));
    expect(start, `${place} in ${file}`).not.toBe(-1);
    const position = this.documentOf(file).positionAt(start + place.indexOf('‸'));
    return this.request(`textDocument/${method}`, { textDocument: { uri: this.uriOf(file) }, position, ...more });
  }

  command(command: string, file?: string, more = {}) {
    return this.request('workspace/executeCommand', {
      command,
      arguments: file ? [{ uri: this.uriOf(file), ...more }] : [],
    });
  }

  /** Each as its file, its code and the text that it marks, once the whole project is checked. */
  async problems() {
    await this.command('wh.check');
    return this.shownProblems();
  }

  /** The same as soon as they are as wanted, for changes that the server must notice by itself. */
  problemsWhen(isWanted: (problems: string[]) => boolean) {
    return new Promise<string[]>((resolve) => {
      this.onPublish = () => isWanted(this.shownProblems()) && resolve(this.shownProblems());
      this.onPublish();
    });
  }

  /** Each as its file, its line, and the text that it covers. */
  places(locations: lsp.Location[] | null) {
    const describe = ({ uri, range }: lsp.Location) =>
      `${this.nameOf(uri)}:${range.start.line + 1} ${this.documentOf(this.nameOf(uri)).getText(range)}`.trim();
    return (locations ?? []).map(describe).sort();
  }

  /** Gives the new text of each file that is edited. */
  async apply({ changes = {}, documentChanges = [] }: lsp.WorkspaceEdit) {
    const texts: Record<string, string> = {};
    const edit = (uri: string, edits: lsp.TextEdit[]) =>
      this.type(
        this.nameOf(uri),
        (texts[this.nameOf(uri)] = TextDocument.applyEdits(this.documentOf(this.nameOf(uri)), edits)),
      );
    for (const [uri, edits] of Object.entries(changes)) await edit(uri, edits);
    for (const change of documentChanges) {
      if ('edits' in change) {
        await edit(change.textDocument.uri, change.edits as lsp.TextEdit[]);
      } else if (change.kind === 'rename') {
        await this.saveAll();
        expect(existsSync(new URL(change.newUri))).toBe(false);
        renameSync(new URL(change.oldUri), new URL(change.newUri));
      }
    }
    return texts;
  }

  private shownProblems() {
    return [...this.published]
      .flatMap(([file, found]) =>
        found.map(({ code, range }) => `${file} ${code} ${this.documentOf(file).getText(range)}`),
      )
      .sort();
  }

  private documentOf(file: string) {
    const exists = this.buffers.has(file) || existsSync(this.project.path(file));
    return TextDocument.create(file, '', 0, exists ? this.textOf(file) : '');
  }

  private nameOf(uri: string) {
    return relative(this.project.root, fileURLToPath(uri)).replaceAll('\\', '/');
  }
}

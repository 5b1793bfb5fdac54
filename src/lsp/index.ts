/**
 * The language server. It keeps each open project compiled and analysed as its buffers change (`project.ts`), tells the
 * editor what is wrong (`checker.ts`), and answers requests from a `ProjectView`. It only ever reads the warehouse.
 */
import { resolve } from 'node:path';
import { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import * as lsp from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver/node';
import { messageOf } from '../diagnostics/diagnostic.ts';
import { redact } from '../diagnostics/secrets.ts';
import { installedVersion } from '../project/installation.ts';
import { COMMANDS } from './commands/index.ts';
import { TRIGGER_CHARACTERS } from './completion/index.ts';
import { Projects, type ProjectsOptions } from './projects.ts';
import { answerRequests, pathOf, type RequestOptions } from './requests.ts';

export interface ServerOptions extends Pick<ProjectsOptions, 'project' | 'cache'>, RequestOptions {
  readonly input: NodeJS.ReadableStream;
  readonly output: { write(text: string): unknown };
}

const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: TRIGGER_CHARACTERS },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  codeActionProvider: true,
  codeLensProvider: {},
  executeCommandProvider: { commands: Object.values(COMMANDS) },
};

/** Serves until the editor says `exit` or goes away. True if it asked for a shutdown first, as the protocol has it. */
export async function serve(options: ServerOptions): Promise<boolean> {
  const ending = new AbortController();
  const signal = AbortSignal.any([options.signal, ending.signal]);
  const reader = new StreamMessageReader(options.input);
  const output = new Writable({
    write(chunk: Buffer, _encoding, done) {
      options.output.write(chunk.toString());
      done();
    },
  });
  // The library's own way would end the process, which may be that of a program that called `runCommand`.
  const watchDog = { shutdownReceived: false, initialize: () => undefined, exit: () => ending.abort() };
  const connection = lsp.createConnection(
    (logger) => createProtocolConnection(reader, new StreamMessageWriter(output), logger),
    watchDog,
  );
  options.input.on('end', watchDog.exit).on('close', watchDog.exit);

  const { projectDir } = options.project;
  const projects = new Projects({
    cache: options.cache,
    project: { ...options.project, projectDir: projectDir && resolve(projectDir) },
    publish: (params) => void (signal.aborted || connection.sendDiagnostics(params).catch(() => undefined)),
    onFailure: (error) =>
      signal.aborted ||
      connection.console.error(redact(error instanceof Error && error.stack ? error.stack : messageOf(error))),
  });
  const client = { capabilities: {} as lsp.ClientCapabilities, folders: [] as string[] };
  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    Object.assign(client, {
      capabilities,
      folders: uris.filter((uri) => uri.startsWith('file:')).map((uri) => fileURLToPath(uri)),
    });
    return { capabilities: CAPABILITIES, serverInfo: { name: 'wh', version: installedVersion() } };
  });
  connection.onInitialized(() => client.folders.forEach((folder) => projects.of(folder)));
  followDocuments(connection, projects);
  answerRequests(connection, projects, () => client.capabilities, { ...options, signal });

  connection.listen();
  if (!signal.aborted) await new Promise((ended) => signal.addEventListener('abort', ended));
  await projects.end();
  connection.dispose();
  options.input.pause();
  return watchDog.shutdownReceived;
}

function followDocuments(connection: lsp.Connection, projects: Projects): void {
  const documents = new lsp.TextDocuments(TextDocument);
  const changing =
    (change: (project: Projects['all'][number]['project'], path: string, document: TextDocument) => void) =>
    ({ document }: { document: TextDocument }): void => {
      const path = pathOf(document.uri);
      const served = path === undefined ? undefined : projects.of(path);
      if (!served || path === undefined) return;
      change(served.project, path, document);
      projects.recheck(served);
    };
  documents.onDidChangeContent(
    changing((project, path, document) => project.edit(path, document.getText(), document.version)),
  );
  documents.onDidSave(changing((project, path) => project.forget([path])));
  documents.onDidClose(changing((project, path) => project.close(path)));
  documents.listen(connection);
}

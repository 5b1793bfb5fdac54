import { ok } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import * as lsp from 'vscode-languageserver/node';
import { median, type Bench } from './bench.ts';
import { WH } from './measured-run.ts';
import { withGenerated } from './models.ts';

/** As fast as people type. */
const BETWEEN_KEYS_MS = 150;

/** One file in an editor that has just started `wh lsp`. */
class Editing {
  private readonly server;
  private readonly connection: lsp.ProtocolConnection;
  private readonly uri: string;
  private version = 0;

  constructor(root: string, path: string) {
    this.server = spawn(WH[0], [WH[1], 'lsp', '--stdio'], { cwd: root, stdio: ['pipe', 'pipe', 'inherit'] });
    this.connection = lsp.createProtocolConnection(this.server.stdout, this.server.stdin);
    this.uri = pathToFileURL(join(root, path)).href;
    this.connection.listen();
  }

  async initialize(): Promise<void> {
    await this.connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });
    await this.connection.sendNotification('initialized', {});
  }

  /** Ends when the editor is told that the column doesn't exist. */
  async misspell(column: string, text: string): Promise<void> {
    const told = new Promise<void>((resolve) => {
      this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, ({ uri, diagnostics }) => {
        if (uri === this.uri && JSON.stringify(diagnostics).includes(column)) resolve();
      });
    });
    await this.type(`select ${column} from (\n${text}\n) as t`);
    await told;
  }

  /** In SQL that doesn't parse. */
  async complete(serial: number, text: string): Promise<void> {
    await this.type(`select t., ${serial} + from (\n${text}\n) as t`);
    const at = { textDocument: { uri: this.uri }, position: { line: 0, character: 'select t.'.length } };
    const items = await this.connection.sendRequest<lsp.CompletionItem[]>('textDocument/completion', at);
    ok(items.length > 0 && items.every(({ detail }) => detail), 'Columns are offered with their types.');
  }

  async checkAll(): Promise<void> {
    await this.connection.sendRequest('workspace/executeCommand', { command: 'wh.check' });
  }

  async end(): Promise<void> {
    this.server.stdin.end();
    await once(this.server, 'close');
    this.connection.dispose();
  }

  private type(text: string): Promise<void> {
    const textDocument = { uri: this.uri, version: ++this.version };
    return this.version === 1
      ? this.connection.sendNotification('textDocument/didOpen', {
          textDocument: { ...textDocument, languageId: 'sql', text },
        })
      : this.connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
  }
}

export function editor(bench: Bench): Promise<void> {
  const keys = bench.sized(100);
  return withGenerated(bench.sized(1000), async ({ root, leaf, models }) => {
    const text = readFileSync(join(root, leaf.path), 'utf8');
    const started = performance.now();
    const editing = new Editing(root, leaf.path);
    const timed = async (work: (serial: number) => Promise<void>): Promise<number[]> => {
      const times: number[] = [];
      while (times.length < keys) {
        await sleep(BETWEEN_KEYS_MS);
        const start = performance.now();
        await work(times.length);
        times.push(performance.now() - start);
      }
      return times.sort((a, b) => a - b);
    };
    try {
      await editing.initialize();
      await editing.misspell('no_such_column', text);
      const ready = (performance.now() - started) / 1000;
      await editing.checkAll();
      const whole = (performance.now() - started) / 1000;
      const errors = await timed((serial) => editing.misspell(`wrong_${serial}_`, text));
      const completions = await timed((serial) => editing.complete(serial, text));

      const p95 = (times: number[]): number => Math.round(times[Math.floor(keys * 0.95)] ?? NaN);
      console.log(`\nThe language server, ${keys} keystrokes in one model of ${models}`);
      bench.note(`The whole project was checked after ${whole.toFixed(1)} s.`);
      bench.note(`95 in 100 errors took at most ${p95(errors)} ms, and completions ${p95(completions)} ms.`);
      bench.target("seconds from a cold start to the open file's errors", ready, { atMost: 3 });
      bench.target('median milliseconds from a keystroke to its error', median(errors), { atMost: 100 });
      bench.target('median milliseconds from a keystroke to its completions', median(completions), { atMost: 50 });
    } finally {
      await editing.end();
    }
  });
}

import { EXIT } from './io.ts';
import { main } from './main.ts';

const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM'] as const) {
  // A second signal doesn't wait for the database, which is as safe as any other kill.
  process.on(name, () => (interruption.signal.aborted ? process.exit(EXIT.interrupted) : interruption.abort()));
}
// A reader that has gone, as `head` does, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

void main(process.argv.slice(2), {
  stdout: process.stdout,
  stderr: process.stderr,
  get stdin() {
    return process.stdin;
  },
  env: process.env,
  signal: interruption.signal,
}).then((code) => (process.exitCode = code));

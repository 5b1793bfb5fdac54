import { EXIT } from './io.ts';
import { runCommand } from './main.ts';

const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM'] as const) {
  // A second signal doesn't wait for the database, which is as safe as any other kill.
  process.on(name, () => (interruption.signal.aborted ? process.exit(EXIT.interrupted) : interruption.abort()));
}
// A reader that has gone, as `head` does, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

async function ask(question: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  process.stderr.write(question);
  for await (const answer of createInterface({ input: process.stdin, signal: interruption.signal })) return answer;
  process.stderr.write('\n');
  return '';
}

void runCommand(process.argv.slice(2), { signal: interruption.signal, ask }).then((code) => (process.exitCode = code));

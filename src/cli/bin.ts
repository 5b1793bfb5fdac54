import { EXIT } from './io.ts';
import { runCommand } from './main.ts';

/** Runs the command that this process was started with. */
export async function main(): Promise<void> {
  const interruption = new AbortController();
  const { signal } = interruption;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    // A second signal doesn't wait for the database, which is as safe as any other kill.
    process.on(name, () => (signal.aborted ? process.exit(EXIT.interrupted) : interruption.abort()));
  }
  // A reader that has gone, as `head` does, is no reason to abandon a run.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  process.exitCode = await runCommand(process.argv.slice(2), { signal, ask: (question) => ask(question, signal) });
}

async function ask(question: string, signal: AbortSignal): Promise<string> {
  const { createInterface } = await import('node:readline');
  process.stderr.write(question);
  for await (const answer of createInterface({ input: process.stdin, signal })) return answer;
  process.stderr.write('\n');
  return '';
}

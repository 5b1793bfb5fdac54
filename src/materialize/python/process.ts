import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { installedPath } from '../../project/installation.ts';
import type { Project } from '../../project/project.ts';

/** The exit code of run_model.py when the module is missing. */
const NO_DUCKDB = 3;
const LINES_KEPT = 10;

interface Listener {
  readonly signal: AbortSignal;
  readonly print: (line: string) => void;
}

interface Ending {
  /** Undefined if there is no such program. */
  readonly code: number | string | undefined;
  readonly lastErrors: readonly string[];
}

function interpreters({ env }: Project): string[] {
  return env['WH_PYTHON'] ? [env['WH_PYTHON']] : ['python3', 'python'];
}

/** Hands the job to the first Python that has the `duckdb` module, and waits until it is done. */
export async function runPython(project: Project, job: string, listener: Listener): Promise<void> {
  for (const program of interpreters(project)) {
    const { code, lastErrors } = await start(project, program, [installedPath('python/run_model.py')], job, listener);
    if (code === 0) return;
    if (code === undefined || code === NO_DUCKDB) continue;
    const message = `${program} ended with ${typeof code === 'number' ? 'exit code ' : ''}${code} before the model was done.`;
    throw new WhError({ code: 'python-failed', message, notes: lastErrors });
  }
  throw noPython(project);
}

/** The Python that models would run in, with its version of DuckDB. */
export async function describePython(project: Project, signal: AbortSignal): Promise<string> {
  const script = 'import sys, duckdb; print(f"{sys.executable}, with duckdb {duckdb.__version__}")';
  for (const program of interpreters(project)) {
    const lines: string[] = [];
    const { code } = await start(project, program, ['-c', script], '', { signal, print: (line) => lines.push(line) });
    if (code === 0) return lines.join(' ');
  }
  throw noPython(project);
}

function noPython(project: Project): WhError {
  return new WhError({
    code: 'no-python',
    message: `A Python model needs Python with the duckdb module, which wasn't found as ${interpreters(project).join(' or ')}.`,
    hint: 'Install Python 3 and run "python3 -m pip install duckdb", or set WH_PYTHON to an interpreter that has it.',
  });
}

function start(
  { root, env }: Project,
  program: string,
  args: readonly string[],
  input: string,
  { signal, print }: Listener,
): Promise<Ending> {
  const child = spawn(program, args, {
    cwd: root,
    env: { ...env, PYTHONIOENCODING: 'utf-8', PYTHONUNBUFFERED: '1' },
    signal,
  });
  const errors: string[] = [];
  createInterface(child.stdout).on('line', print);
  createInterface(child.stderr).on('line', (line) => {
    if (errors.push(line) > LINES_KEPT) errors.shift();
  });
  // A Python that ends early doesn't read its job, and its exit code says why.
  child.stdin.on('error', () => undefined).end(input);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => (signal.aborted ? reject(error) : resolve({ code: undefined, lastErrors: [] })));
    child.on('close', (code, killedBy) => resolve({ code: killedBy ?? code ?? undefined, lastErrors: errors }));
  });
}

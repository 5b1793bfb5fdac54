import { getHeapStatistics } from 'node:v8';
import { fault } from '../fault.ts';
import { LIMITS, pastLimit } from '../limits.ts';

export interface RenderOptions {
  /**
   * - `lenient`, the default, is Jinja's: an undefined value prints as nothing.
   * - `chainable` is dbt's while it parses: its attributes, items and calls are undefined too.
   * - `strict` refuses to print one or loop over it.
   */
  readonly undefined?: 'lenient' | 'chainable' | 'strict' | undefined;
  /** The globals to suggest for a misspelt name. */
  readonly knownNames?: (() => Iterable<string>) | undefined;
}

const CHECK_EVERY_MS = 20;
const HEAP_SHARE = 0.7;

/** One render: its options, and what it has spent. `native` is the synchronous render of a YAML value. */
export class Run {
  private steps = 0;
  private busyMs = 0;
  private checkedAt = Date.now();
  private cpuMsAtCheck: number | undefined;

  constructor(
    readonly mode: 'sync' | 'async' | 'native',
    readonly options: RenderOptions,
  ) {}

  /** Counts a loop pass or a macro call, the only ways for a template to repeat work. */
  step(): void {
    if (++this.steps > LIMITS.steps) throw pastLimit('This template', LIMITS.steps, 'loop passes and macro calls');
    const elapsed = Date.now() - this.checkedAt;
    if (elapsed < CHECK_EVERY_MS) return;
    this.checkedAt += elapsed;
    // The clock alone would count a busy machine against the template, and CPU time alone the database's threads.
    const cpuMs = process.cpuUsage().user / 1000;
    this.busyMs += Math.min(elapsed, cpuMs - (this.cpuMsAtCheck ?? cpuMs));
    this.cpuMsAtCheck = cpuMs;
    if (this.busyMs > LIMITS.seconds * 1000) throw pastLimit('This template', LIMITS.seconds, 'seconds of computing');
    const heap = getHeapStatistics();
    if (heap.used_heap_size > heap.heap_size_limit * HEAP_SHARE) {
      throw pastLimit('This template', Math.round((heap.heap_size_limit * HEAP_SHARE) / 2 ** 20), 'MB of memory');
    }
  }

  /** Waits for a function's answer, off the clock. */
  wait<T>(answer: Promise<T>, callee: string): Promise<T> {
    if (this.mode === 'async') return answer.finally(() => (this.checkedAt = Date.now()));
    // Nobody will read the answer, and its failure mustn't end the process.
    answer.catch(() => undefined);
    throw fault(
      `${callee} has to wait for an answer, which isn't possible here.`,
      'Call it inside {% if execute %}, in a model, hook or macro.',
    );
  }
}

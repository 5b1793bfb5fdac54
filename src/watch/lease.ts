import type { OpenOptions, Warehouse } from '../engine/engine.ts';
import { hasMarks } from '../graph/marks.ts';
import { interruptible } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';

const IDLE_MS = 2000;

/** Keeps the warehouse open from one save to the next, since opening a large one costs more than building a model. */
export class Lease {
  private held: { readonly warehouse: Warehouse; readonly inMemory: boolean; readonly hasMarks: boolean } | undefined;
  private lastUsed = 0;

  /** Until it is to be released. A database in memory never is: it keeps nobody out, and would be lost. */
  get msLeft(): number | undefined {
    return this.held?.inMemory === false ? Math.max(0, this.lastUsed + IDLE_MS - performance.now()) : undefined;
  }

  /** `options.signal` interrupts the statements of `work`. */
  async use<T>(
    { engine, graph, project: { target } }: Workspace,
    options: OpenOptions,
    work: (warehouse: Warehouse) => Promise<T>,
  ): Promise<T> {
    // Whether its errors quote values was settled when it was opened.
    if (this.held?.inMemory === false && this.held.hasMarks !== hasMarks(graph)) await this.release();
    this.held ??= {
      warehouse: await engine.open(options),
      inMemory: 'path' in target && target.path === ':memory:',
      hasMarks: hasMarks(graph),
    };
    const { warehouse } = this.held;
    const interrupt = (): void => warehouse.interrupt();
    try {
      return await interruptible(options, interrupt, () => work(warehouse));
    } finally {
      this.lastUsed = performance.now();
    }
  }

  async release(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    await held?.warehouse.close();
  }
}

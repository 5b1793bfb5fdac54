import type { OpenOptions, Warehouse } from '../engine/engine.ts';
import { hasMarks } from '../graph/marks.ts';
import { interruptible } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';

const IDLE_MS = 2000;

/** Keeps the warehouse open from one save to the next, since opening a large one costs more than building a model. */
export class Lease {
  private held: { readonly warehouse: Warehouse; readonly hasMarks: boolean } | undefined;
  private lastUsed = 0;

  /** Until it is to be released. */
  get msLeft(): number | undefined {
    return this.held && Math.max(0, this.lastUsed + IDLE_MS - performance.now());
  }

  /** `options.signal` interrupts the statements of `work`. */
  async use<T>(
    { engine, graph }: Workspace,
    options: OpenOptions,
    work: (warehouse: Warehouse, isNewlyOpen: boolean) => Promise<T>,
  ): Promise<T> {
    // Whether its errors quote values was settled when it was opened.
    if (this.held?.hasMarks !== hasMarks(graph)) await this.release();
    const isNewlyOpen = this.held === undefined;
    const { warehouse } = (this.held ??= { warehouse: await engine.open(options), hasMarks: hasMarks(graph) });
    const interrupt = (): void => warehouse.interrupt();
    try {
      return await interruptible(options, interrupt, () => work(warehouse, isNewlyOpen));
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

/** Lets work overlap, except for work that must have the warehouse to itself. */
export class Turns {
  private readonly running = new Set<Promise<unknown>>();
  private lastAlone: Promise<unknown> = Promise.resolve();

  together<T>(work: () => Promise<T>): Promise<T> {
    const done: Promise<T> = this.lastAlone.then(work).finally(() => this.running.delete(done));
    this.running.add(done);
    return done;
  }

  alone<T>(work: () => Promise<T>): Promise<T> {
    const done = Promise.allSettled([this.lastAlone, ...this.running]).then(work);
    this.lastAlone = Promise.allSettled([done]);
    return done;
  }
}

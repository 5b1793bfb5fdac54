/**
 * A result that is a promise only if something really had to wait. The evaluator is built on
 * this, so a render that asks nothing of a database runs as plain function calls.
 */
export type MaybeAsync<T> = T | Promise<T>;

/** Continues with `next`, at once if `result` is ready. */
export function after<T, R>(result: MaybeAsync<T>, next: (ready: T) => MaybeAsync<R>): MaybeAsync<R> {
  return result instanceof Promise ? result.then(next) : next(result);
}

/** Maps the items one after another. */
export function mapInTurn<T, R>(items: readonly T[], map: (item: T) => MaybeAsync<R>, done: R[] = []): MaybeAsync<R[]> {
  while (done.length < items.length) {
    const result = map(items[done.length] as T);
    if (result instanceof Promise) {
      return result.then((ready) => {
        done.push(ready);
        return mapInTurn(items, map, done);
      });
    }
    done.push(result);
  }
  return done;
}

/** A try/catch that also covers a rejection. */
export function rescue<T>(work: () => MaybeAsync<T>, recover: (error: unknown) => T): MaybeAsync<T> {
  try {
    const result = work();
    return result instanceof Promise ? result.catch(recover) : result;
  } catch (error) {
    return recover(error);
  }
}

/** Runs `step` again and again, until it gives something other than undefined. */
export function repeatUntil<T>(step: () => MaybeAsync<T | undefined>): MaybeAsync<T> {
  for (;;) {
    const result = step();
    if (result instanceof Promise) return result.then((ready) => (ready === undefined ? repeatUntil(step) : ready));
    if (result !== undefined) return result;
  }
}

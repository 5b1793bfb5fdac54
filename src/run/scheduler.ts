import { includes } from '../calendar/day-set.ts';
import type { NodeId } from '../compile/node.ts';
import type { Step } from '../plan/step.ts';

export interface Worker {
  /** Says whether the step succeeded. `worker` counts from 1. */
  perform(step: Step, worker: number): Promise<boolean>;
  /** `cause` is the step that failed, or undefined if the run was stopped. */
  skip(step: Step, cause: Step | undefined): void;
  shouldStop(): boolean;
}

/** Does the steps, up to `threads` at once. Of those that can start, the earliest in the list goes first. */
export async function schedule(steps: readonly Step[], threads: number, worker: Worker): Promise<void> {
  const queue = new Queue(steps);
  const failures = new Failures();
  const idle = Array.from({ length: threads }, (_, index) => threads - index);
  const running = new Set<Promise<void>>();
  let crash: { readonly error: unknown } | undefined;

  const perform = async (step: Step, number: number): Promise<void> => {
    try {
      if (!(await worker.perform(step, number))) failures.add(step, step);
    } catch (error) {
      crash ??= { error };
    }
    idle.push(number);
    queue.finish(step);
  };

  for (;;) {
    const number = crash ? undefined : idle.at(-1);
    const step = number === undefined ? undefined : queue.take();
    if (step && number !== undefined) {
      const cause = failures.blocking(step);
      if (cause || worker.shouldStop()) {
        if (cause) failures.add(step, cause);
        worker.skip(step, cause);
        queue.finish(step);
      } else {
        idle.pop();
        const work: Promise<void> = perform(step, number).then(() => void running.delete(work));
        running.add(work);
      }
    } else if (running.size > 0) await Promise.race(running);
    else break;
  }
  if (crash) throw crash.error;
}

class Queue {
  private readonly waiting: Map<number, number>;
  private readonly followers = new Map<number, Step[]>();
  /** Latest first, so that taking the earliest is cheap. */
  private readonly ready: Step[];

  constructor(steps: readonly Step[]) {
    this.waiting = new Map(steps.map(({ index, after }) => [index, after.length]));
    for (const { index } of steps) this.followers.set(index, []);
    for (const step of steps) for (const earlier of step.after) this.followers.get(earlier)?.push(step);
    this.ready = steps.filter(({ after }) => after.length === 0).reverse();
  }

  take(): Step | undefined {
    return this.ready.pop();
  }

  finish({ index }: Step): void {
    for (const follower of this.followers.get(index) ?? []) {
      const left = (this.waiting.get(follower.index) ?? 0) - 1;
      this.waiting.set(follower.index, left);
      if (left === 0)
        this.ready.splice(this.ready.findLastIndex((other) => other.index > follower.index) + 1, 0, follower);
    }
  }
}

/** The steps that failed or were skipped, each with the failure that it goes back to. */
class Failures {
  private readonly byNode = new Map<NodeId, Map<Step, Step>>();

  add(step: Step, cause: Step): void {
    this.byNode.set(step.node, (this.byNode.get(step.node) ?? new Map<Step, Step>()).set(step, cause));
  }

  blocking({ needs }: Step): Step | undefined {
    for (const { node, days } of needs) {
      for (const [{ dated, day }, cause] of this.byNode.get(node) ?? [])
        if (!dated || includes(days, day)) return cause;
    }
    return undefined;
  }
}

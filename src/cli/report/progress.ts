import type { Step } from '../../plan/step.ts';
import type { Printer } from './printer.ts';
import { duration, shorten } from './text.ts';

const REDRAW_MS = 100;
/** How often a pipe is told how far a long run has got. */
const REMARK_MS = 30_000;
const BAR_WIDTH = 24;

/** How far a run has got and how long the rest should take. */
export class Progress {
  private readonly out: Printer;
  private readonly total: number;
  private readonly left: Set<Step>;
  private readonly running = new Map<Step, number>();
  private readonly start = performance.now();
  private readonly timer: NodeJS.Timeout;

  constructor(out: Printer, steps: readonly Step[]) {
    this.out = out;
    this.total = steps.length;
    this.left = new Set(steps);
    this.timer = (
      out.live ? setInterval(() => this.draw(), REDRAW_MS) : setInterval(() => this.remark(), REMARK_MS)
    ).unref();
  }

  started(step: Step): void {
    this.running.set(step, performance.now());
  }

  ended(step: Step): void {
    this.running.delete(step);
    this.left.delete(step);
  }

  stop(): void {
    clearInterval(this.timer);
    this.out.setFooter([]);
  }

  private get done(): number {
    return this.total - this.left.size;
  }

  /** Days are taken in order and cost much the same, so the pace so far is a fair guide. */
  private get secondsLeft(): number | undefined {
    const elapsed = (performance.now() - this.start) / 1000;
    return this.done === 0 || elapsed < 1 ? undefined : (elapsed / this.done) * this.left.size;
  }

  private describe(): string {
    const { secondsLeft } = this;
    return `${this.done} of ${this.total} steps done${secondsLeft === undefined ? '' : `, about ${duration(Math.max(1, secondsLeft))} left`}`;
  }

  private remark(): void {
    this.out.info(`${this.describe()}.`, 'progress', {
      done: this.done,
      total: this.total,
      seconds_left: this.secondsLeft,
    });
  }

  private draw(): void {
    const { colors, width } = this.out;
    const filled = Math.round((BAR_WIDTH * this.done) / this.total);
    const bar =
      width > BAR_WIDTH * 3 ? `${colors.cyan('━'.repeat(filled))}${colors.dim('━'.repeat(BAR_WIDTH - filled))} ` : '';
    const running = [...this.running].slice(0, 8).map(([{ name, dated, day }, since]) => {
      return colors.dim(
        shorten(`  ${dated ? `${day}  ` : ''}${name}  ${duration((performance.now() - since) / 1000)}`, width - 1),
      );
    });
    this.out.setFooter([bar + shorten(this.describe(), width - 1 - (bar ? BAR_WIDTH + 1 : 0)), ...running]);
  }
}

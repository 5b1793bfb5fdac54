import type { Measured } from './measured-run.ts';

export interface Settings {
  /** The command that starts dbt, in words. */
  readonly peer: readonly string[] | undefined;
  readonly repeats: number;
  readonly peerRepeats: number;
  /** Multiplies the numbers of models, rows and days. Targets are meant for 1. */
  readonly scale: number;
}

export interface Contender {
  readonly name: string;
  readonly repeats?: number;
  /** Not timed. */
  prepare?(): unknown;
  run(): Promise<Measured>;
  /** Throws unless the run did the work. Not timed. */
  check(run: Measured): unknown;
}

/** Medians. */
export type Figure = Omit<Measured, 'output'>;

export type Case = (bench: Bench) => Promise<void>;

/** Takes the samples and prints the figures. */
export class Bench {
  readonly settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  sized(full: number, least = 10): number {
    return Math.max(least, Math.round(full * this.settings.scale));
  }

  /** Undefined without `--peer`. */
  peer(contender: (command: readonly string[]) => Omit<Contender, 'name'>): Contender | undefined {
    const { peer, peerRepeats } = this.settings;
    return peer && { name: 'dbt', repeats: peerRepeats, ...contender(peer) };
  }

  /** The contenders take turns, so that a machine that drifts slows them all. */
  async race<const T extends readonly (Contender | undefined)[]>(
    title: string,
    contenders: T,
  ): Promise<{ [K in keyof T]: T[K] extends Contender ? Figure : Figure | undefined }> {
    console.log(`\n${title}`);
    const samples = new Map(contenders.flatMap((each) => (each ? [[each, [] as Measured[]] as const] : [])));
    const wanted = ({ repeats }: Contender): number => repeats ?? this.settings.repeats;
    for (let round = 0; [...samples.keys()].some((each) => round < wanted(each)); round++) {
      for (const [contender, taken] of samples) {
        if (round >= wanted(contender)) continue;
        await contender.prepare?.();
        const run = await contender.run();
        await contender.check(run);
        taken.push(run);
      }
    }
    for (const [{ name }, taken] of samples) console.log(describe(name, taken));
    return contenders.map((each) => each && figureOf(samples.get(each) ?? [])) as never;
  }

  /** A value is undefined when it needs the peer and there is none. */
  target(name: string, value: number | undefined, bound: { atLeast: number } | { atMost: number }): void {
    if (value === undefined) return;
    const [met, wording] =
      'atLeast' in bound
        ? [value >= bound.atLeast, `at least ${bound.atLeast}`]
        : [value <= bound.atMost, `at most ${bound.atMost}`];
    console.log(`  ${met ? 'met   ' : 'MISSED'}  ${name}: ${Number(value.toPrecision(3))} (${wording})`);
  }

  timesAsFast(wh: Figure, peer: Figure | undefined, atLeast: number): void {
    this.target('times as fast as dbt', peer && peer.seconds / wh.seconds, { atLeast });
  }

  note(text: string): void {
    console.log(`  ${text}`);
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

function figureOf(samples: readonly Measured[]): Figure {
  const of = (key: keyof Figure): number => median(samples.map((sample) => sample[key]));
  return { seconds: of('seconds'), cpuSeconds: of('cpuSeconds'), peakMegabytes: of('peakMegabytes') };
}

function describe(name: string, samples: readonly Measured[]): string {
  const { seconds, cpuSeconds, peakMegabytes } = figureOf(samples);
  const times = samples.map((sample) => sample.seconds);
  const range = `${Math.min(...times).toFixed(3)} to ${Math.max(...times).toFixed(3)}`;
  return [
    `  ${name.padEnd(24)}`,
    `${seconds.toFixed(3).padStart(8)} s`,
    `${cpuSeconds.toFixed(2).padStart(7)} s of CPU`,
    `${peakMegabytes.toFixed(0).padStart(5)} MB`,
    samples.length > 1 ? `median of ${samples.length}, ${range}` : 'one sample',
  ].join('  ');
}

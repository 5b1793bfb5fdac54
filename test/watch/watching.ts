import { expect, onTestFinished, vi } from 'vitest';
import { valuesIn } from '../publishing/support.ts';
import { type Files, type TestProject, wh } from '../support/project.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- events are JSON of many shapes
type Event = Record<string, any>;

/** `wh watch` in this process, read through its JSON events. */
export class Watching {
  private readonly project: TestProject;
  private readonly events: Event[] = [];
  private readonly interruption = new AbortController();
  private readonly ended: ReturnType<typeof wh>;

  constructor(project: TestProject, flags = '') {
    this.project = project;
    this.ended = wh(project.argv(`watch --log-format json ${flags}`.trim()), {
      env: project.env,
      signal: this.interruption.signal,
      onOutput: (line) => void this.events.push(JSON.parse(line)),
    });
    onTestFinished(() => this.stop());
  }

  /** Takes the events up to the first that `isLast` picks. */
  async until(isLast: (event: Event) => boolean) {
    await vi.waitFor(() => expect(this.events.some(isLast), JSON.stringify(this.events)).toBe(true), {
      timeout: 60_000,
      interval: 10,
    });
    return this.events.splice(0, this.events.findIndex(isLast) + 1);
  }

  async round() {
    const events = await this.until(({ event }) => event === 'watching');
    const of = (kind: string) => events.filter(({ event }) => event === kind);
    return {
      ok: events.at(-1)!.ok as boolean,
      failing: events.at(-1)!.failing as string[],
      /** Such as `orders 2024-01-02`. */
      built: of('result')
        .filter(({ status }) => status === 'success')
        .map(({ name, day }) => (day ? `${name} ${day}` : String(name)))
        .sort(),
      results: of('result'),
      previews: of('preview'),
      diagnostics: of('diagnostic'),
      remarks: of('message').map(({ message }) => message as string),
    };
  }

  save(files: Files) {
    this.project.write(files);
    return this.round();
  }

  async stop() {
    this.interruption.abort();
    const { code, output } = await this.ended;
    expect(code, output).toBe(0);
  }
}

/** The rows of a query in the environment that `wh watch` works in. */
export function watched(project: TestProject, sql: string) {
  return valuesIn(project, 'watch', sql);
}

export async function watch(project: TestProject, flags = '') {
  const watching = new Watching(project, flags);
  return { watching, first: await watching.round() };
}

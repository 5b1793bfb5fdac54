import { WhError } from '../../diagnostics/diagnostic.ts';
import { formatLocation } from '../../diagnostics/location.ts';
import { fault } from '../fault.ts';
import type { MaybeAsync } from '../maybe-async.ts';
import { locateSite, type Site, type TemplateSource } from '../site.ts';
import type { Globals } from '../values/value.ts';
import type { Run } from './run.ts';

/** How a frame was entered. */
export interface FrameEntry {
  readonly run: Run;
  /** Behind `Call.render`. Passed along because it needs the whole evaluator, which is built on this file. */
  readonly renderText: (text: string, globals: Globals, entry: FrameEntry) => MaybeAsync<string>;
  /** The frame that made the call, and the place in it. Absent when host code did. */
  readonly frame?: Frame | undefined;
  readonly site?: Site | undefined;
}

const NOTES_AT_EACH_END = 4;

/** A template or a macro call in progress. */
export class Frame {
  readonly run: Run;
  readonly depth: number;
  /** The offset being worked on. Set before each operation that can fail, so that none needs a try of its own. */
  at = 0;

  constructor(
    readonly entry: FrameEntry,
    readonly source: TemplateSource,
    readonly globals: Globals,
    readonly label: string,
  ) {
    this.run = entry.run;
    this.depth = (entry.frame?.depth ?? -1) + 1;
  }

  /** For a call made at `offset`. */
  callAt(offset: number): FrameEntry {
    this.at = offset;
    return { run: this.run, renderText: this.entry.renderText, frame: this, site: { source: this.source, offset } };
  }

  /** Gives an error that has no place yet this frame's place and the calls that led here. */
  locate(thrown: unknown): unknown {
    // What gets past the stated limits, such as comparing lists that contain themselves, ends in a RangeError.
    const error = thrown instanceof RangeError ? fault(`This value is out of range: ${thrown.message}.`) : thrown;
    if (!(error instanceof WhError) || error.diagnostics.every(({ location }) => location)) return error;
    const sites = [{ source: this.source, offset: this.at }];
    const notes: string[] = [];
    for (const { entry, label } of this.stack()) {
      if (!entry.site) break;
      sites.push(entry.site);
      notes.push(`in ${label}, called at ${formatLocation(locateSite(entry.site))}`);
    }
    const location = locateSite(
      sites.find(({ source }) => !source.builtIn) ?? { source: this.source, offset: this.at },
    );
    // Changed in place, so that a host's own kind of WhError keeps its class.
    const diagnostics = error.diagnostics.map((found) =>
      found.location ? found : { ...found, location, notes: [...(found.notes ?? []), ...abridge(notes)] },
    );
    return Object.assign(error, { diagnostics });
  }

  /** Innermost first. */
  stack(): Frame[] {
    return [this, ...(this.entry.frame?.stack() ?? [])];
  }
}

function abridge(notes: readonly string[]): readonly string[] {
  const hidden = notes.length - 2 * NOTES_AT_EACH_END;
  return hidden < 2 ? notes : notes.toSpliced(NOTES_AT_EACH_END, hidden, `... ${hidden} more calls`);
}

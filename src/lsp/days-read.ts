import type { DayWindow } from '../calendar/window.ts';
import { addDays, type Day } from '../calendar/day.ts';
import { isBuildable, labelOf, type Node, type RelationNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { Ledger } from '../ledger/ledger.ts';
import { isComputed, Outline } from '../plan/outline.ts';
import { Probe } from '../plan/probe.ts';
import { readerOf } from '../plan/sql/reader.ts';
import { readingOf } from '../plan/sql/reads.ts';
import type { ProjectView } from './view.ts';

/** The days of `parent` that a build of `reader` reads, as a run would find them. A view leads on to its own tables. */
export async function daysReadThrough(
  view: ProjectView,
  reader: Node,
  parent: RelationNode,
): Promise<string | undefined> {
  const { workspace } = view;
  const outline = new Outline(workspace.graph);
  if (outline.cadence(reader) === 'undated') return undefined;
  const ledger = new Ledger(workspace.project.target.database);
  const analyses = await view.analyze([reader]);
  const probe = new Probe(() => Promise.reject(new WhError({ code: 'no-database', message: 'No database is open.' })));
  // The analysis knows the columns that a run would ask the warehouse for.
  const describe = async (from: string): Promise<{ name: string; type: string }[] | undefined> =>
    [...analyses.values()]
      .find(({ node }) => isBuildable(node) && workspace.engine.dialect.relationName(node.relation) === from)
      ?.columns.map(({ name, type = '' }) => ({ name, type }));
  const { day } = view.day;
  const variant = { day, isFirstDay: false, isIncremental: reader.reads.incremental };
  const { reads } = await readingOf(reader, variant, { ...readerOf(workspace, outline, ledger, probe), describe });

  const tables = [parent, ...(isComputed(parent) ? outline.above(parent, isComputed) : [])];
  const lines = tables.flatMap((table) => {
    const read = reads.find((one) => one.table === ledger.keyOf(table));
    const windows = read?.isVersion ? read.picks?.map(({ window }) => window) : read?.window && [read.window];
    return windows ? [`${windows.map((window) => inWords(window, day)).join(' and ')} of \`${labelOf(table)}\``] : [];
  });
  return lines.length > 0 ? `For ${day}, this model reads ${lines.join('; ')}.` : undefined;
}

function inWords(window: DayWindow, day: Day): string {
  const spans = window.map(([first, last]) => {
    const [from, to] = [first, last].map((offset) => (offset === null ? undefined : addDays(day, offset)));
    if (from === undefined) return to === undefined ? 'every day' : `every day up to ${to}`;
    if (to === undefined) return `every day from ${from} on`;
    return from === to ? `the day ${from}` : `the ${Number(last) - Number(first) + 1} days from ${from} to ${to}`;
  });
  return spans.join(' and ');
}

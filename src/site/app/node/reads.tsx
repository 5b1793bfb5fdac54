import type { VNode } from 'preact';
import { daysBetween } from '../../../calendar/day.ts';
import type { SiteReads } from '../../data.ts';
import { NodeLink } from '../badges.tsx';
import { plural } from '../format.ts';
import { Section, TableHead } from '../section.tsx';

type Range = SiteReads['windows'][number]['days'][number];

/** A window such as month-to-date differs from day to day, so the page says which day this one is of. */
export function Reads({ reads: { day, windows } }: { reads: SiteReads }): VNode {
  return (
    <Section title="Window of days" note={`what the build of ${day} reads`}>
      <table class="stacks">
        <TableHead names={['Table', 'Window', 'Days']} />
        <tbody>
          {windows.map(({ node, days }) => (
            <tr key={node}>
              <td>
                <NodeLink id={node} />
              </td>
              <td>{days.map((range) => inWords(range, day)).join(' and ')}</td>
              <td class="muted wide">{days.map(asDates).join(' and ')}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

function inWords({ from, to }: Range, day: string): string {
  const nameOf = (other: string): string => {
    const offset = daysBetween(day, other);
    const distance = Math.abs(offset) === 1 ? 'the day' : plural(Math.abs(offset), 'day');
    return offset === 0 ? 'the same day' : `${distance} ${offset < 0 ? 'before' : 'after'}`;
  };
  if (to === undefined) return from === undefined ? 'every day' : `every day from ${nameOf(from)} on`;
  if (from === undefined) return to === day ? 'every day so far' : `every day up to ${nameOf(to)}`;
  if (from === to) return nameOf(to);
  const length = plural(daysBetween(from, to) + 1, 'day');
  return to === day ? `the last ${length}` : `the ${length} up to ${nameOf(to)}`;
}

function asDates({ from, to }: Range): string {
  if (to === undefined) return from === undefined ? '' : `from ${from}`;
  return from === to ? to : from === undefined ? `up to ${to}` : `${from} to ${to}`;
}

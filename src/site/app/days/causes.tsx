import type { VNode } from 'preact';
import { SHOWN_STATES } from '../../../inspect/shown-states.ts';
import { type BuildState, OWN_DAY, type SiteNode, type Span, type Why } from '../../data.ts';
import { NodeLink, StateBadge } from '../badges.tsx';
import { describeSpans } from '../format.ts';
import { useFirst } from '../more.tsx';
import { TableHead } from '../section.tsx';

/** The days of one node that are in one state for one reason. */
export interface Cause extends Why {
  readonly node: SiteNode;
  readonly state: BuildState;
  readonly days: Span[];
}

/** The worst first, and so a failure before all that followed from it. */
export function causesOf(nodes: readonly SiteNode[]): Cause[] {
  const causes = nodes.flatMap((node): Cause[] => {
    if (node.why && node.state) return [{ node, state: node.state, ...node.why, days: [] }];
    const alike = new Map<string, Cause>();
    for (const { from, to, ...why } of node.days.filter(({ reason }) => reason !== undefined)) {
      const key = JSON.stringify(why);
      if (!alike.get(key)?.days.push({ from, to })) alike.set(key, { node, ...why, days: [{ from, to }] });
    }
    return [...alike.values()];
  });
  return causes.sort((a, b) => SHOWN_STATES.indexOf(b.state) - SHOWN_STATES.indexOf(a.state));
}

interface CausesProps {
  readonly causes: readonly Cause[];
  readonly atFirst: number;
  /** On a node's own page its name would only be repeated. */
  readonly namesNodes?: boolean;
}

export function Causes({ causes, atFirst, namesNodes = false }: CausesProps): VNode {
  const [rows, more] = useFirst('causes', causes, atFirst);
  return (
    <>
      <table class="stacks causes">
        <TableHead names={[...(namesNodes ? ['Table'] : []), 'Days', 'State', 'Cause']} />
        <tbody>
          {rows.map((cause, index) => (
            <tr key={index}>
              {namesNodes && (
                <td>
                  <NodeLink id={cause.node.id} />
                </td>
              )}
              <td>{describeSpans(cause.days)}</td>
              <td>
                <StateBadge state={cause.state} />
              </td>
              <td class="wide">{withWholeDates(sentenceOf(cause))}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

/** A browser would break a line at the hyphens of a date. */
function withWholeDates(text: string): (string | VNode)[] {
  return text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} class="nowrap">
        {part}
      </span>
    ),
  );
}

export function sentenceOf({ reason = '', tests, days: [first, second] }: Cause): string {
  const day = first && first.from === first.to && !second ? first.from : '(the same day)';
  return reason.replaceAll(OWN_DAY, day) + (tests ? `: ${tests.join(', ')}` : '');
}

import type { VNode } from 'preact';
import type { SiteChange, SiteEnvironment } from '../data.ts';
import { NodeLink } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { describeSpans } from './format.ts';
import { Section, TableHead } from './section.tsx';

const NOT_COMPARED = {
  current: "It couldn't be compared with production. wh diff says why.",
  outdated: 'Production has moved on since it was built. Its next run starts it again.',
  'in use': 'It is being built.',
};

export function EnvironmentsPage(): VNode {
  const { environments = [] } = useCatalog().data;
  return (
    <article class="page">
      <h1>Environments</h1>
      <p class="muted">
        How each differs from production. <code>wh diff --env NAME</code> also shows sums and sample rows.
      </p>
      {environments.length === 0 && <p class="empty">There are no environments.</p>}
      {environments.map((environment) => (
        <Section key={environment.name} title={environment.name} note={environment.state}>
          <Changes {...environment} />
        </Section>
      ))}
    </article>
  );
}

function Changes({ state, changes }: SiteEnvironment): VNode {
  if (!changes) return <p class="empty">{NOT_COMPARED[state]}</p>;
  if (changes.length === 0) return <p class="empty">It has changed no table.</p>;
  return (
    <table class="stacks">
      <TableHead names={['Table', 'Days', 'Rows', 'Columns']} />
      <tbody>
        {changes.map((change) => (
          <tr key={change.node}>
            <th scope="row">
              <NodeLink id={change.node} />
            </th>
            <td>{change.days ? describeSpans(change.days) : 'all'}</td>
            <td>{describeRows(change)}</td>
            <td class="wide">{change.isNew ? 'a new table' : change.columns.join(', ') || 'the same'}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function describeRows({ rows }: SiteChange): string {
  const counts = (['added', 'removed', 'changed'] as const).filter((how) => rows[how] > 0);
  return counts.map((how) => `${rows[how].toLocaleString('en')} ${how}`).join(', ') || 'the same';
}

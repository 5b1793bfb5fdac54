import type { VNode } from 'preact';
import type { SiteTest } from '../../data.ts';
import { StatusBadge } from '../badges.tsx';
import { moment, plural } from '../format.ts';
import { Section, TableHead } from '../section.tsx';

export function Tests({ tests }: { tests: readonly SiteTest[] }): VNode {
  return (
    <Section title="Tests" note={tests.length}>
      <table>
        <TableHead names={['Test', 'Checks', 'Last result', 'When']} />
        <tbody>
          {tests.map(({ name, column, detail, warnsOnly, result }, index) => (
            <tr key={index}>
              <th scope="row">
                {name} {warnsOnly && <span class="chip">warns only</span>}
              </th>
              <td>
                {column !== undefined && <code>{column}</code>} <span class="muted">{detail}</span>
              </td>
              <td class="nowrap">
                {result ? <StatusBadge status={result.status} /> : <span class="muted">not run</span>}
                {result?.failures ? ` ${plural(result.failures, 'row')}` : ''}
                {result?.day !== undefined && result.status !== 'pass' && ` for ${result.day}`}
              </td>
              <td class="muted nowrap">{result && moment(result.at)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

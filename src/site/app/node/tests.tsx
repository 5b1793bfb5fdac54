import type { VNode } from 'preact';
import type { SiteTest } from '../../data.ts';
import { STATUS_NAMES, StatusBadge } from '../badges.tsx';
import { describeSpans, moment, plural } from '../format.ts';
import { Section, TableHead } from '../section.tsx';

export function Tests({ tests }: { tests: readonly SiteTest[] }): VNode {
  return (
    <Section title="Tests" note={tests.length}>
      <table class="stacks">
        <TableHead names={['Test', 'Checks', 'Result', 'When']} />
        <tbody>
          {tests.map(({ name, column, detail, warnsOnly, result, days = [] }, index) => (
            <tr key={index}>
              <th scope="row">
                {name} {warnsOnly && <span class="chip">warns only</span>}
              </th>
              <td>
                {column !== undefined && <code>{column}</code>} <span class="muted">{detail}</span>
              </td>
              <td class="wide">
                <span class="nowrap">
                  {result ? <StatusBadge status={result.status} /> : <span class="muted">no result</span>}
                  {result?.failures ? ` ${plural(result.failures, 'row')}` : ''}
                  {result?.day !== undefined && result.status !== 'pass' && ` for ${result.day}`}
                </span>
                {days.map(({ status, days: spans }) => (
                  <small key={status} class="muted by-day">
                    {STATUS_NAMES[status]}: {describeSpans(spans)}
                  </small>
                ))}
              </td>
              <td class="muted nowrap">{result?.at !== undefined && moment(result.at)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

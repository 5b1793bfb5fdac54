import type { VNode } from 'preact';
import { useContext, useEffect, useRef } from 'preact/hooks';
import type { SiteColumn, SiteNode } from '../../data.ts';
import { PrivacyBadge, STATUS_NAMES } from '../badges.tsx';
import { Icon } from '../icon.tsx';
import { Markdown } from '../markdown.tsx';
import { nodeHref } from '../route.ts';
import { Section, TableHead } from '../section.tsx';
import { VisitContext } from '../visit.ts';
import { ColumnLineage } from './column-lineage.tsx';

const HEADINGS = ['Name', 'Type', 'Description', 'Tests'];

export function Columns({ node, selected }: { node: SiteNode; selected: SiteColumn | undefined }): VNode {
  return (
    <Section
      title="Columns"
      note={node.columns.length}
      tools={<span class="muted">Choose one to see its lineage</span>}
    >
      <table class="columns stacks">
        <TableHead names={HEADINGS} />
        {node.columns.map((column) => (
          <ColumnRows key={column.name} node={node} column={column} open={column === selected} />
        ))}
      </table>
    </Section>
  );
}

function ColumnRows({ node, column, open }: { node: SiteNode; column: SiteColumn; open: boolean }): VNode {
  const rows = useRef<HTMLTableSectionElement>(null);
  const { isReturn } = useContext(VisitContext);
  useEffect(() => {
    if (!open || isReturn) return;
    rows.current?.querySelector('a')?.focus({ preventScroll: true });
    rows.current?.scrollIntoView({ block: 'nearest' });
  }, [open]);
  const tests = node.tests.filter((test) => test.column?.toLowerCase() === column.name.toLowerCase());
  return (
    <tbody ref={rows} class={open ? 'open' : undefined}>
      <tr>
        <th scope="row">
          <a href={nodeHref(node.id, open ? undefined : column.name)} aria-expanded={open}>
            <Icon name="right" />
            <span>{column.name}</span>
            <PrivacyBadge privacy={column.privacy} />
          </a>
        </th>
        <td class="type" title={column.type}>
          <span>{column.type}</span>
        </td>
        <td class="wide">{column.description && <Markdown text={column.description} />}</td>
        <td>
          {tests.map(({ name, result }, index) => (
            <span
              key={index}
              class={`badge is-${result?.status ?? 'missing'}`}
              title={result ? STATUS_NAMES[result.status] : 'no result'}
            >
              {name}
            </span>
          ))}
        </td>
      </tr>
      {open && (
        <tr>
          <td class="lineage wide" colSpan={HEADINGS.length}>
            <ColumnLineage node={node} column={column} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

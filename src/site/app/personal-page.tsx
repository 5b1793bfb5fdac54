import type { VNode } from 'preact';
import { NodeLink, NodeLinks, PrivacyBadge } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { Choice } from './choice.tsx';
import { plural } from './format.ts';
import { Markdown } from './markdown.tsx';
import { useFirst } from './more.tsx';
import { nodeHref } from './route.ts';
import { Section, TableHead } from './section.tsx';
import { useKept } from './visit.ts';

const ROWS_AT_ONCE = 500;

const FILTERS = [
  ['personal', 'Personal'],
  ['masked', 'Masked'],
] as const;

export function PersonalPage(): VNode {
  const { layers, data } = useCatalog();
  const [privacy, setPrivacy] = useKept<'personal' | 'masked'>('privacy', 'personal');
  const all = layers
    .flatMap((layer) => layer.nodes)
    .flatMap((node) => node.columns.filter((column) => column.privacy === privacy).map((column) => ({ node, column })));
  const [rows, more] = useFirst('columns', all, ROWS_AT_ONCE);
  const unsure = data.nodes.filter((node) => node.lacksColumns);
  const hidden = data.nodes.filter((node) => node.hidden && node.columns.some((column) => column.privacy === privacy));
  return (
    <article class="page">
      <h1>Personal data</h1>
      <p class="muted">The columns that are marked as personal, and all that are made from them.</p>
      {unsure.length > 0 && (
        <p class="notice">
          This list may lack columns, since not all are known of: <NodeLinks nodes={unsure} />
        </p>
      )}
      {hidden.length > 0 && (
        <p class="notice">
          These have {privacy} columns too, which aren't shown: <NodeLinks nodes={hidden} />
        </p>
      )}
      <Section
        title="Columns"
        note={`${plural(all.length, 'column')} in ${plural(new Set(all.map(({ node }) => node)).size, 'table')}`}
        tools={<Choice label="Show" options={FILTERS} value={privacy} onChange={setPrivacy} />}
      >
        {all.length === 0 ? (
          <p class="empty">No column is {privacy}.</p>
        ) : (
          <table class="stacks">
            <TableHead names={['Table', 'Column', 'Holds', 'Description']} />
            <tbody>
              {rows.map(({ node, column }) => (
                <tr key={`${node.id} ${column.name}`}>
                  <td>
                    <NodeLink id={node.id} />
                  </td>
                  <th scope="row">
                    <a href={nodeHref(node.id, column.name)}>{column.name}</a>
                  </th>
                  <td>
                    <PrivacyBadge privacy={column.privacy} text={column.holds?.join(', ')} />
                  </td>
                  <td class="wide">{column.description && <Markdown text={column.description} />}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
        {more}
      </Section>
    </article>
  );
}

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { SiteNode } from '../../data.ts';
import { StateBadge, Swatch } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { neighbourhood } from '../graph/neighbourhood.ts';
import { NodeGraph } from '../graph/node-graph.tsx';
import { Markdown } from '../markdown.tsx';
import { href } from '../route.ts';
import { Section } from '../section.tsx';
import { Calendar } from './calendar.tsx';
import { Columns } from './columns.tsx';
import { Sql } from './sql.tsx';
import { Tests } from './tests.tsx';

const MOST_NEIGHBOURS = 30;

export function NodePage({ node, column }: { node: SiteNode; column: string | undefined }): VNode {
  const catalog = useCatalog();
  const near = useMemo(() => neighbourhood(node.id, catalog, 1, MOST_NEIGHBOURS), [catalog, node]);
  const expand = (
    <a class="button" href={href({ page: 'graph', id: node.id })}>
      Open in graph
    </a>
  );
  return (
    <article class="page">
      <p class="eyebrow">
        <Swatch color={catalog.colorOf(node)} />
        {node.layer}
      </p>
      <div class="title">
        <h1>{node.label}</h1>
        <span class="chip">{node.form}</span>
        {node.state && <StateBadge state={node.state} />}
        {node.tags.map((tag) => (
          <span key={tag} class="chip">{`#${tag}`}</span>
        ))}
      </div>
      {node.description !== '' && <Markdown text={node.description} />}
      {node.facts.length > 0 && (
        <dl class="facts card">
          {node.facts.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {node.problem && <p class="notice">{node.problem}</p>}
      {near.size > 1 && (
        <Section title="Lineage" tools={expand}>
          <NodeGraph ids={near} centre={node.id} inPage />
        </Section>
      )}
      {node.columns.length > 0 && <Columns node={node} selected={column} />}
      {node.tests.length > 0 && <Tests tests={node.tests} />}
      {node.days.length > 0 && <Calendar spans={node.days} />}
      {node.code !== undefined && <Sql code={node.code} compiled={node.compiled} />}
    </article>
  );
}

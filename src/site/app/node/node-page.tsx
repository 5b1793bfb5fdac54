import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Fact, SiteNode } from '../../data.ts';
import { StateBadge, Swatch } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { Calendar } from '../days/calendar.tsx';
import { causesOf, sentenceOf } from '../days/causes.tsx';
import { neighbourhood } from '../graph/neighbourhood.ts';
import { NodeGraph } from '../graph/node-graph.tsx';
import { Markdown } from '../markdown.tsx';
import { href } from '../route.ts';
import { Section } from '../section.tsx';
import { Columns } from './columns.tsx';
import { Reads } from './reads.tsx';
import { Sql } from './sql.tsx';
import { Tests } from './tests.tsx';

const MOST_NEIGHBOURS = 30;

export function NodePage({ node, column }: { node: SiteNode; column: string | undefined }): VNode {
  const catalog = useCatalog();
  const near = useMemo(() => neighbourhood(node.id, catalog, 1, MOST_NEIGHBOURS), [catalog, node]);
  // As in SQL, the case of a column's name doesn't count.
  const selected = node.columns.find(({ name }) => name.toLowerCase() === column?.toLowerCase());
  const [cause] = node.why ? causesOf([node]) : [];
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
      {cause && <p class="muted">{sentenceOf(cause)}</p>}
      {column !== undefined && !selected && (
        <p class="notice" role="status">
          {node.label} has no column {column}.
        </p>
      )}
      {node.hidden && <p class="muted">The project keeps the details of this one out of the site.</p>}
      {node.description !== '' && <Markdown text={node.description} />}
      <Facts label="Settings" facts={node.facts} />
      <Facts label="Meta" facts={node.meta ?? []} prefix="meta." />
      {node.problem && <p class="notice">{node.problem}</p>}
      {near.size > 1 && (
        <Section title="Lineage" tools={expand}>
          <NodeGraph ids={near} centre={node.id} inPage />
        </Section>
      )}
      {node.columns.length > 0 && !node.hidden && <Columns node={node} selected={selected} />}
      {node.tests.length > 0 && <Tests tests={node.tests} />}
      {node.days.length > 0 && <Calendar node={node} />}
      {node.reads && <Reads reads={node.reads} />}
      {node.code !== undefined && <Sql code={node.code} compiled={node.compiled} />}
    </article>
  );
}

function Facts({
  label,
  facts,
  prefix = '',
}: {
  label: string;
  facts: readonly Fact[];
  prefix?: string;
}): VNode | null {
  if (facts.length === 0) return null;
  return (
    <dl class="facts card" aria-label={label}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{prefix + name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

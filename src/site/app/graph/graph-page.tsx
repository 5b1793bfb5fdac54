import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { SiteNode } from '../../data.ts';
import { NodeLink } from '../badges.tsx';
import { useCatalog, type Catalog } from '../catalog.ts';
import { Choice } from '../choice.tsx';
import { plural } from '../format.ts';
import { href } from '../route.ts';
import { useKept } from '../visit.ts';
import { neighbourhood } from './neighbourhood.ts';
import { NodeGraph } from './node-graph.tsx';

/** More than this is neither readable nor quick to lay out. */
const LARGEST_WHOLE = 200;
const LARGEST_NEIGHBOURHOOD = 100;

const DEPTHS = [
  [1, '1'],
  [2, '2'],
  [3, '3'],
  [Infinity, 'All'],
] as const;

export function GraphPage({ focus }: { focus: SiteNode | undefined }): VNode {
  const catalog = useCatalog();
  const total = catalog.nodes.size;
  const isSmall = total <= LARGEST_WHOLE;
  const [depth, setDepth] = useKept('depth', isSmall ? Infinity : 2);
  const centre = useMemo(() => focus ?? (isSmall ? undefined : bestConnected(catalog)), [catalog, focus]);
  const ids = useMemo(
    () => (centre ? neighbourhood(centre.id, catalog, depth, LARGEST_NEIGHBOURHOOD) : new Set(catalog.nodes.keys())),
    [catalog, centre, depth],
  );
  if (total === 0) return <p class="empty">This project has no models yet.</p>;
  return (
    <div class="graph-page">
      <div class="toolbar">
        {centre ? (
          <>
            <h1>
              Around <NodeLink id={centre.id} />
            </h1>
            <span class="muted">
              {ids.size} of {plural(total, 'node')}
            </span>
            <span class="push muted">Steps</span>
            <Choice label="Steps" options={DEPTHS} value={depth} onChange={setDepth} />
            {isSmall && (
              <a class="button" href={href({ page: 'graph' })}>
                Whole graph
              </a>
            )}
          </>
        ) : (
          <Totals />
        )}
      </div>
      <NodeGraph key={depth} ids={ids} centre={centre?.id} />
    </div>
  );
}

function Totals(): VNode {
  const { nodes } = useCatalog().data;
  const count = (...kinds: SiteNode['kind'][]): number => nodes.filter(({ kind }) => kinds.includes(kind)).length;
  const totals = [
    [count('model', 'snapshot'), 'model'],
    [count('source'), 'source'],
    [count('seed'), 'seed'],
    [count('exposure'), 'exposure'],
  ] as const;
  return (
    <>
      <h1>Graph</h1>
      <span class="muted">{totals.flatMap(([total, noun]) => (total > 0 ? plural(total, noun) : [])).join(' · ')}</span>
      <span class="push muted hint">Point at a node to follow its lineage</span>
    </>
  );
}

/** A start with something to show on both sides. */
function bestConnected({ data, children }: Catalog): SiteNode {
  const weight = ({ id, parents }: SiteNode): number => Math.min(parents.length, 4) * Math.min(children(id).length, 4);
  return data.nodes.reduce((best, node) => (weight(node) > weight(best) ? node : best));
}

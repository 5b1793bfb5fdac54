import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useCatalog } from '../catalog.ts';
import { Diagram } from './diagram.tsx';

interface NodeGraphProps {
  readonly ids: ReadonlySet<string>;
  readonly centre?: string | undefined;
  readonly inPage?: boolean;
}

export function NodeGraph({ ids, ...rest }: NodeGraphProps): VNode {
  const catalog = useCatalog();
  const subjects = useMemo(
    () => new Map(catalog.data.nodes.filter(({ id }) => ids.has(id)).map((node) => [node.id, { node }])),
    [catalog, ids],
  );
  return <Diagram label="Graph" subjects={subjects} links={catalog} {...rest} />;
}

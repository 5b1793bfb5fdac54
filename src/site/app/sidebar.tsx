import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { StateMark, Swatch } from './badges.tsx';
import { useCatalog, type Layer } from './catalog.ts';
import { moment } from './format.ts';
import { Icon } from './icon.tsx';
import { nodeHref } from './route.ts';

/** Larger layers start closed. */
const SHORT_LAYER = 12;

export function Sidebar({ current, isOpen }: { current: string | undefined; isOpen: boolean }): VNode {
  const { layers, data } = useCatalog();
  return (
    <nav class={isOpen ? 'sidebar open' : 'sidebar'} aria-label="Layers">
      <div class="layers">
        {layers
          .filter((layer) => layer.nodes.length > 0)
          .map((layer) => (
            <LayerList key={layer.name} layer={layer} current={current} />
          ))}
      </div>
      <footer>Generated {moment(data.generatedAt)}</footer>
    </nav>
  );
}

function LayerList({ layer, current }: { layer: Layer; current: string | undefined }): VNode {
  const holdsCurrent = layer.nodes.some((node) => node.id === current);
  const [open, setOpen] = useState(layer.nodes.length <= SHORT_LAYER);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    if (holdsCurrent) setOpen(true);
  }, [current]);
  useEffect(() => {
    list.current?.querySelector('[aria-current=page]')?.scrollIntoView({ block: 'nearest' });
  }, [current, open]);
  return (
    <section>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="right" />
        <Swatch color={layer.color} />
        <span class="clipped">{layer.name}</span>
        <span class="count">{layer.nodes.length}</span>
      </button>
      {open && (
        <ul ref={list}>
          {layer.nodes.map(({ id, label, state }) => (
            <li key={id}>
              <a href={nodeHref(id)} title={label} aria-current={id === current ? 'page' : undefined}>
                <span class="clipped">{label}</span>
                <StateMark state={state} />
              </a>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { PrivacyBadge, Swatch } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { Icon } from './icon.tsx';
import { nodeHref } from './route.ts';
import { createSearch, type Hit } from './search.ts';

export function SearchDialog({ onClose }: { onClose: () => void }): VNode {
  const { data } = useCatalog();
  const search = useMemo(() => createSearch(data.nodes), [data]);
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const hits = useMemo(() => search(query), [search, query]);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useLayoutEffect(() => {
    dialog.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
  }, [active, hits]);

  const onKeyDown = (event: KeyboardEvent): void => {
    // While an input method composes a word, the arrows and Enter are its own.
    if (event.isComposing || hits.length === 0) return;
    if (event.key === 'ArrowDown') setActive((active + 1) % hits.length);
    else if (event.key === 'ArrowUp') setActive((active + hits.length - 1) % hits.length);
    else if (event.key === 'Enter') document.getElementById(`hit-${active}`)?.click();
    else return;
    event.preventDefault();
  };
  const closeUnlessInField = ({ target }: MouseEvent): void => {
    if (target instanceof Element && (target === dialog.current || target.closest('a'))) dialog.current?.close();
  };

  return (
    <dialog class="search" ref={dialog} aria-label="Search" onClose={onClose} onClick={closeUnlessInField}>
      <label>
        <Icon name="search" />
        <input
          type="text"
          role="combobox"
          aria-label="Search"
          aria-expanded={hits.length > 0}
          aria-controls="hits"
          aria-activedescendant={`hit-${active}`}
          placeholder="Models, columns, descriptions, tags"
          spellcheck={false}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setActive(0);
          }}
        />
      </label>
      <div id="hits" role="listbox" aria-label="Results">
        {hits.map((hit, index) => (
          <Result key={index} hit={hit} index={index} active={index === active} />
        ))}
      </div>
      {hits.length === 0 && query.trim() !== '' && <p class="empty">Nothing matches.</p>}
      <footer>
        <kbd>↑</kbd> <kbd>↓</kbd> choose <kbd>Enter</kbd> open <kbd>Esc</kbd> close
      </footer>
    </dialog>
  );
}

function Result({ hit: { node, column }, index, active }: { hit: Hit; index: number; active: boolean }): VNode {
  const { colorOf } = useCatalog();
  return (
    <a id={`hit-${index}`} role="option" aria-selected={active} tabIndex={-1} href={nodeHref(node.id, column?.name)}>
      <Swatch color={colorOf(node)} />
      <span class="name clipped">
        {column && <span class="muted">{node.label}.</span>}
        {column?.name ?? node.label}
      </span>
      <PrivacyBadge privacy={column?.privacy} />
      <span class="about clipped">{(column ?? node).description?.slice(0, 200)}</span>
      <span class="muted">{column ? 'column' : node.kind}</span>
    </a>
  );
}

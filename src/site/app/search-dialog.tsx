import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { PrivacyBadge, Swatch } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { plural } from './format.ts';
import { Icon } from './icon.tsx';
import { href, nodeHref } from './route.ts';
import { createSearch, type Hit } from './search.ts';

const HITS_AT_ONCE = 40;
const MORE_AT_LEAST = 500;

interface SearchProps {
  /** It outlasts the dialog, so that the next hit is one key away. */
  readonly query: string;
  readonly onQuery: (query: string) => void;
  readonly onClose: () => void;
}

export function SearchDialog({ query, onQuery, onClose }: SearchProps): VNode {
  const { data } = useCatalog();
  const search = useMemo(() => createSearch(data.nodes), [data]);
  const [limit, setLimit] = useState(HITS_AT_ONCE);
  const [active, setActive] = useState(0);
  const all = useMemo(() => search(query), [search, query]);
  const hits = all.slice(0, limit);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('input')?.select();
  }, []);
  useLayoutEffect(() => {
    dialog.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
  }, [active, all]);

  const showMore = (): void => {
    setActive(limit);
    setLimit(limit + Math.max(limit, MORE_AT_LEAST));
    dialog.current?.querySelector('input')?.focus();
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    // While an input method composes a word, the arrows and Enter are its own.
    if (event.isComposing || hits.length === 0) return;
    if (event.key === 'ArrowDown' && active === limit - 1 && all.length > limit) showMore();
    else if (event.key === 'ArrowDown') setActive((active + 1) % hits.length);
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
          value={query}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            onQuery(event.currentTarget.value);
            setLimit(HITS_AT_ONCE);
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
        <span role="status">
          {all.length > hits.length && `${hits.length} of `}
          {all.length > 0 && plural(all.length, 'result')}
        </span>
        {all.length > hits.length && (
          <button type="button" onClick={showMore}>
            Show more
          </button>
        )}
        {all.some(({ column }) => column?.privacy) && <a href={href({ page: 'personal' })}>All personal columns</a>}
        <span class="push hint">
          <kbd>↑</kbd> <kbd>↓</kbd> choose <kbd>Enter</kbd> open <kbd>Esc</kbd> close
        </span>
      </footer>
    </dialog>
  );
}

function Result({
  hit: { node, column, description },
  index,
  active,
}: {
  hit: Hit;
  index: number;
  active: boolean;
}): VNode {
  const { colorOf } = useCatalog();
  return (
    <a id={`hit-${index}`} role="option" aria-selected={active} tabIndex={-1} href={nodeHref(node.id, column?.name)}>
      <Swatch color={colorOf(node)} />
      <span class="name clipped">
        {column && <span class="muted">{node.label}.</span>}
        {column?.name ?? node.label}
      </span>
      <PrivacyBadge privacy={column?.privacy} />
      <span class="about clipped">{description.slice(0, 200)}</span>
      <span class="muted kind">{column ? 'column' : node.kind}</span>
    </a>
  );
}

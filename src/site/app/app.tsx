import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { SiteData } from '../data.ts';
import { buildCatalog, CatalogContext, useCatalog } from './catalog.ts';
import { DaysPage } from './days-page.tsx';
import { GraphPage } from './graph/graph-page.tsx';
import { Icon, type IconName } from './icon.tsx';
import { useLiveData } from './live.ts';
import { Markdown } from './markdown.tsx';
import { NodePage } from './node/node-page.tsx';
import { href, useRoute, type Route } from './route.ts';
import { RunPage } from './run-page.tsx';
import { SearchDialog } from './search-dialog.tsx';
import { Sidebar } from './sidebar.tsx';
import { ThemeButton } from './theme.tsx';

const TABS: readonly (readonly [page: IconName, name: string])[] = [
  ['graph', 'Graph'],
  ['days', 'Days'],
  ['run', 'Last run'],
  ['about', 'Overview'],
];

export function App({ initial, live }: { initial: SiteData; live: boolean }): VNode {
  const { data, problem } = useLiveData(initial, live);
  const catalog = useMemo(() => buildCatalog(data), [data]);
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const title = catalog.nodes.get(route.id ?? '')?.label ?? TABS.find(([page]) => page === route.page)?.[1];
    document.title = title ? `${title} · ${data.name}` : data.name;
    // As after loading a page, the keyboard starts at the top of what is new.
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [route.page, route.id]);

  return (
    <CatalogContext.Provider value={catalog}>
      <Header page={route.page} />
      <Sidebar current={route.id} />
      <div class="content">
        {problem !== undefined && (
          <pre class="problem" role="alert">
            {problem}
          </pre>
        )}
        {data.notice !== undefined && (
          <p class="notice" role="status">
            {data.notice}
          </p>
        )}
        <main key={`${route.page}/${route.id}`} ref={main} tabIndex={-1}>
          <Page route={route} />
        </main>
      </div>
    </CatalogContext.Provider>
  );
}

function Page({ route: { page, id, column } }: { route: Route }): VNode {
  const { data, nodes } = useCatalog();
  const node = nodes.get(id ?? '');
  if (id !== undefined && !node) return <p class="empty">This project has no {id}.</p>;
  if (page === 'node' && node) return <NodePage node={node} column={column} />;
  if (page === 'days') return <DaysPage />;
  if (page === 'run') return <RunPage />;
  if (page !== 'about' || data.overview === undefined) return <GraphPage focus={node} />;
  return (
    <article class="page">
      <Markdown text={data.overview} />
    </article>
  );
}

function Header({ page: current }: { page: string }): VNode {
  const { data } = useCatalog();
  const [searching, setSearching] = useState(false);
  useLayoutEffect(() => {
    const openSearch = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof HTMLInputElement;
      if (!(event.key === '/' && !isTyping) && !(event.key === 'k' && (event.ctrlKey || event.metaKey))) return;
      event.preventDefault();
      setSearching(true);
    };
    addEventListener('keydown', openSearch);
    return () => removeEventListener('keydown', openSearch);
  }, []);
  return (
    <header class="top">
      <a class="brand" href={href({ page: 'graph' })}>
        <span class="logo">wh</span>
        <strong class="clipped">{data.name}</strong>
        <span class="chip" title="Target">
          {data.target}
        </span>
      </a>
      <nav aria-label="Views">
        {TABS.filter(([page]) => page !== 'about' || data.overview !== undefined).map(([page, name]) => (
          <a key={page} href={href({ page })} aria-label={name} aria-current={page === current ? 'page' : undefined}>
            <Icon name={page} />
            <span>{name}</span>
          </a>
        ))}
      </nav>
      <button type="button" class="search-button" aria-label="Search" onClick={() => setSearching(true)}>
        <Icon name="search" />
        <span>Search</span>
        <kbd>/</kbd>
      </button>
      <ThemeButton />
      {searching && <SearchDialog onClose={() => setSearching(false)} />}
    </header>
  );
}

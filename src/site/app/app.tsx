import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { SiteData } from '../data.ts';
import { buildCatalog, CatalogContext, useCatalog } from './catalog.ts';
import { DaysPage } from './days/days-page.tsx';
import { EnvironmentsPage } from './environments-page.tsx';
import { GraphPage } from './graph/graph-page.tsx';
import { Header, tabsOf } from './header.tsx';
import { type Live, useLiveData } from './live.ts';
import { Markdown } from './markdown.tsx';
import { NodePage } from './node/node-page.tsx';
import { PersonalPage } from './personal-page.tsx';
import { pageKey, type Route } from './route.ts';
import { RunPage } from './run/run-page.tsx';
import { Sidebar } from './sidebar.tsx';
import { useVisit, VisitContext } from './visit.ts';

const SCROLLING_KEY = /^(Arrow|Page|Home$|End$| $)/;

export function App({ initial, live }: { initial: SiteData; live: boolean }): VNode {
  const shown = useLiveData(initial, live);
  const { data } = shown;
  const catalog = useMemo(() => buildCatalog(data), [data]);
  const main = useRef<HTMLElement>(null);
  const visit = useVisit(main);
  const { route } = visit;
  const [firstVisit] = useState(visit);
  // The menu is open for one visit, so following one of its links closes it.
  const [menuVisit, setMenuVisit] = useState<object>();
  const focusMain = (): void => main.current?.focus({ preventScroll: true });

  useLayoutEffect(() => {
    const title = catalog.nodes.get(route.id ?? '')?.label ?? tabsOf(data).find(([page]) => page === route.page)?.[1];
    document.title = title ? `${title} · ${data.name}` : data.name;
    // After following a link, the keyboard starts at the top of what is new.
    if (visit !== firstVisit && !main.current?.contains(document.activeElement)) focusMain();
  }, [pageKey(route)]);
  useLayoutEffect(() => {
    // It is `main` that scrolls and not the document, so these keys would do nothing until it has the focus.
    const passOn = ({ target, key }: KeyboardEvent): void => {
      if (target === document.body && SCROLLING_KEY.test(key)) focusMain();
    };
    addEventListener('keydown', passOn);
    return () => removeEventListener('keydown', passOn);
  }, []);

  const skip = (event: MouseEvent): void => {
    event.preventDefault();
    focusMain();
  };
  const isMenuOpen = menuVisit === visit;
  return (
    <CatalogContext.Provider value={catalog}>
      <VisitContext.Provider value={visit}>
        <a class="skip" href="#content" onClick={skip}>
          Skip to content
        </a>
        <Header page={route.page} isMenuOpen={isMenuOpen} onMenu={() => setMenuVisit(isMenuOpen ? undefined : visit)} />
        <Sidebar current={route.id} isOpen={isMenuOpen} />
        <div class="content">
          <Banners {...shown} />
          <main id="content" key={pageKey(route)} ref={main} tabIndex={-1}>
            <Page route={route} />
          </main>
        </div>
      </VisitContext.Provider>
    </CatalogContext.Provider>
  );
}

function Banners({ data, errors, isCutOff }: Live): VNode {
  return (
    <>
      {isCutOff && (
        <p class="notice" role="alert">
          The server has stopped, so this page is no longer updated. Start <code>wh docs serve</code> again to go on.
        </p>
      )}
      {errors !== undefined && (
        <pre class="problem" role="alert" tabIndex={0}>
          {errors}
        </pre>
      )}
      {data.notice !== undefined && (
        <p class="notice" role="status">
          {data.notice}
        </p>
      )}
    </>
  );
}

function Page({ route: { page, id, column } }: { route: Route }): VNode {
  const { data, nodes } = useCatalog();
  const node = nodes.get(id ?? '');
  if (id !== undefined && !node) return <p class="empty">This project has no {id}.</p>;
  if (page === 'node' && node) return <NodePage node={node} column={column} />;
  if (page === 'graph') return <GraphPage focus={node} />;
  if (page === 'days') return <DaysPage />;
  if (page === 'run') return <RunPage />;
  if (page === 'environments') return <EnvironmentsPage />;
  if (page === 'personal') return <PersonalPage />;
  if (page !== 'about' || data.overview === undefined) return <p class="empty">This site has no such page.</p>;
  return (
    <article class="page">
      <Markdown text={data.overview} />
    </article>
  );
}

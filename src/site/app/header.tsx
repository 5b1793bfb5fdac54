import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { SiteData } from '../data.ts';
import { useCatalog } from './catalog.ts';
import { Icon, type IconName } from './icon.tsx';
import { href } from './route.ts';
import { SearchDialog } from './search-dialog.tsx';
import { ThemeButton } from './theme.tsx';

type Tab = readonly [page: IconName, name: string];

/** The views that this project has something for. */
export function tabsOf({ nodes, overview, environments = [] }: SiteData): Tab[] {
  const tabs: (Tab | false)[] = [
    ['graph', 'Graph'],
    ['days', 'Days'],
    ['run', 'Last run'],
    environments.length > 0 && ['environments', 'Environments'],
    nodes.some(({ columns }) => columns.some(({ privacy }) => privacy)) && ['personal', 'Personal data'],
    overview !== undefined && ['about', 'Overview'],
  ];
  return tabs.filter((tab) => tab !== false);
}

interface HeaderProps {
  readonly page: string;
  /** On a narrow screen the list of models is a menu. */
  readonly isMenuOpen: boolean;
  readonly onMenu: () => void;
}

export function Header({ page: current, isMenuOpen, onMenu }: HeaderProps): VNode {
  const { data } = useCatalog();
  const [searching, setSearching] = useState(false);
  const [query, setQuery] = useState('');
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
      <button type="button" class="icon-button menu" aria-label="Models" aria-pressed={isMenuOpen} onClick={onMenu}>
        <Icon name="menu" />
      </button>
      <a class="brand" href={href({ page: 'graph' })}>
        <span class="logo">wh</span>
        <strong class="clipped">{data.name}</strong>
        <span class="chip" title="Target">
          {data.target}
        </span>
      </a>
      <nav aria-label="Views">
        {tabsOf(data).map(([page, name]) => (
          <a key={page} href={href({ page })} title={name} aria-current={page === current ? 'page' : undefined}>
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
      {searching && <SearchDialog query={query} onQuery={setQuery} onClose={() => setSearching(false)} />}
    </header>
  );
}

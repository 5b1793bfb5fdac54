import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { IconButton } from './icon.tsx';

const KEY = 'wh-theme';

/** The page follows the system until this is pressed. */
export function ThemeButton(): VNode {
  const [theme, setTheme] = useState(() => withStorage((storage) => storage.getItem(KEY)));
  useLayoutEffect(() => {
    if (!theme) return;
    document.documentElement.dataset['theme'] = theme;
    withStorage((storage) => storage.setItem(KEY, theme));
  }, [theme]);
  const toggle = (): void => {
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    setTheme(isDark ? 'light' : 'dark');
  };
  return <IconButton icon="theme" label="Switch between light and dark" onClick={toggle} />;
}

/** Browsers refuse storage to sandboxed frames, where CI systems show their artifacts. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

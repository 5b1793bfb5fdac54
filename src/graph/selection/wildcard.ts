import escapeRegExp from 'escape-string-regexp';

/** `*`, `?` and `[a-z]` as in a shell, but `*` matches dots and slashes too. */
export function wildcard(pattern: string): (text: string) => boolean {
  if (!hasWildcard(pattern)) return (text) => text === pattern;
  const source = pattern.replaceAll(/\*+|\[!?\]?[^\]]*\]|[^]/gu, (part) => {
    if (part.startsWith('*')) return '.*';
    if (part === '?') return '.';
    if (!/^\[.+\]$/.test(part)) return escapeRegExp(part);
    const members = part.slice(1, -1).replace(/[\\^\]]/g, '\\$&');
    return `[${members.replace(/^!/, '^')}]`;
  });
  try {
    const expression = new RegExp(`^${source}$`, 's');
    return (text) => expression.test(text);
  } catch {
    // A range that runs backwards holds nothing.
    return () => false;
  }
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** The address after `#`, so that every view has a link that works from a file too. */
export interface Route {
  readonly page: string;
  readonly id?: string | undefined;
  readonly column?: string | undefined;
}

export function href({ page, id, column }: Route): string {
  const query = new URLSearchParams({ ...(id !== undefined && { id }), ...(column !== undefined && { column }) });
  return query.size > 0 ? `#${page}?${query}` : `#${page}`;
}

export function nodeHref(id: string, column?: string): string {
  return href({ page: 'node', id, column });
}

export function currentRoute(): Route {
  const [page, search] = location.hash.slice(1).split('?');
  const query = new URLSearchParams(search);
  return { page: page || 'graph', id: query.get('id') ?? undefined, column: query.get('column') ?? undefined };
}

/** The same for routes that differ only in which column is open. */
export function pageKey({ page, id }: Route): string {
  return `${page}/${id}`;
}

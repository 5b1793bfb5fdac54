export interface Links {
  readonly parents: (id: string) => readonly string[];
  readonly children: (id: string) => readonly string[];
}

/**
 * `centre` with its ancestors and descendants up to `depth` steps away, the nearest first. The two directions take
 * turns, so that a thousand children don't use up the `limit` before one parent is shown.
 */
export function neighbourhood(centre: string, links: Links, depth = Infinity, limit = Infinity): Set<string> {
  const found = new Set([centre]);
  let [above, below] = [[centre], [centre]];
  const isNew = (id: string): boolean => !found.has(id);
  for (let distance = 0; distance < depth && above.length + below.length > 0; distance++) {
    above = [...new Set(above.flatMap((id) => links.parents(id)))].filter(isNew);
    below = [...new Set(below.flatMap((id) => links.children(id)))].filter(isNew);
    for (let index = 0; index < Math.max(above.length, below.length); index++) {
      for (const id of [above[index], below[index]]) {
        if (found.size >= limit) return found;
        if (id !== undefined) found.add(id);
      }
    }
  }
  return found;
}

/** The links that have both ends among `ids`. */
export function within(ids: ReadonlySet<string>, links: Links): Links {
  return {
    parents: (id) => links.parents(id).filter((other) => ids.has(other)),
    children: (id) => links.children(id).filter((other) => ids.has(other)),
  };
}

/** The groups of `ids` that no link joins. */
export function islands(ids: Iterable<string>, links: Links): string[][] {
  const left = new Set(ids);
  const groups: string[][] = [];
  for (const start of left) {
    const group = [start];
    left.delete(start);
    for (const id of group)
      group.push(...[...links.parents(id), ...links.children(id)].filter((to) => left.delete(to)));
    groups.push(group);
  }
  return groups;
}

import type { VNode } from 'preact';
import { useKept } from './visit.ts';

/** The first rows of a long list, and a button for more of them as long as there are any. */
export function useFirst<T>(name: string, rows: readonly T[], atFirst: number): [readonly T[], VNode | false] {
  const [limit, setLimit] = useKept(`rows of ${name}`, atFirst);
  const more = rows.length > limit && (
    <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
      Show more ({rows.length - limit} left)
    </button>
  );
  return [rows.slice(0, limit), more];
}

import { useEffect, useState } from 'preact/hooks';
import type { LiveState, SiteData } from '../data.ts';

export interface Live {
  readonly data: SiteData;
  readonly errors: string | undefined;
  /** The server doesn't answer. The browser keeps asking, so the page goes on by itself once it does. */
  readonly isCutOff: boolean;
}

/** The newest data. Under `wh docs serve` it is replaced in place, so a save keeps the reader's scroll and zoom. */
export function useLiveData(initial: SiteData, live: boolean): Live {
  const [data, setData] = useState(initial);
  const [state, setState] = useState<LiveState>({ generatedAt: initial.generatedAt });
  const [isCutOff, setCutOff] = useState(false);

  useEffect(() => {
    if (!live) return undefined;
    const events = new EventSource('events');
    events.onmessage = (event: MessageEvent<string>) => setState(JSON.parse(event.data) as LiveState);
    events.onopen = () => setCutOff(false);
    events.onerror = () => setCutOff(true);
    return () => events.close();
  }, [live]);

  useEffect(() => {
    if (state.generatedAt === data.generatedAt) return undefined;
    const request = new AbortController();
    fetch('data.json', { signal: request.signal })
      .then((response) => response.json() as Promise<SiteData>)
      // A request that fails was overtaken, or the server has stopped. Either way the next event starts another.
      .then(setData, () => undefined);
    return () => request.abort();
  }, [state]);

  return { data, errors: state.errors ?? data.errors, isCutOff };
}

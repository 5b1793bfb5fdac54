import type { RenderOptions } from '../compile/compiler.ts';
import type { OpenOptions, Session, Warehouse } from '../engine/engine.ts';
import type { Workspace } from './workspace.ts';

/** For a reader that can do without the warehouse, which a nightly run may hold for hours. */
export function withoutWaiting(): OpenOptions {
  const impatience = new AbortController();
  return { access: 'read', signal: impatience.signal, onWait: () => impatience.abort() };
}

/** What a render needs of a session, so that `ref` finds an environment's own tables. */
export function renderingIn(session: Session): Pick<RenderOptions, 'session' | 'relocate'> {
  const { environment } = session;
  return { session: async () => session, relocate: environment && (({ relation }) => environment.relocate(relation)) };
}

/** Calls `interrupt` if the signal aborts while `work` is under way. */
export async function interruptible<T>(
  { signal }: OpenOptions,
  interrupt: () => void,
  work: () => Promise<T>,
): Promise<T> {
  signal?.addEventListener('abort', interrupt);
  try {
    return await work();
  } finally {
    signal?.removeEventListener('abort', interrupt);
  }
}

/**
 * What `work` has committed is published once it returns, unless the signal has aborted. Closing can take seconds on
 * another thread, and `whileClosing` is done meanwhile.
 */
export async function withWarehouse<T>(
  { engine }: Workspace,
  options: OpenOptions,
  work: (warehouse: Warehouse) => Promise<T>,
  whileClosing?: (result: T) => void,
): Promise<T> {
  const warehouse = await engine.open(options);
  const interrupt = (): void => warehouse.interrupt();
  let closing: Promise<void> | undefined;
  try {
    const result = await interruptible(options, interrupt, () => work(warehouse));
    if (!options.signal?.aborted) await warehouse.publish?.();
    closing = warehouse.close();
    whileClosing?.(result);
    return result;
  } finally {
    await (closing ?? warehouse.close());
  }
}

export async function withSession<T>(warehouse: Warehouse, work: (session: Session) => Promise<T>): Promise<T> {
  const session = await warehouse.session();
  try {
    return await work(session);
  } finally {
    await session.release();
  }
}

export async function withSessionIfAsked<T>(
  warehouse: Warehouse,
  work: (session: () => Promise<Session>) => Promise<T>,
): Promise<T> {
  let session: Promise<Session> | undefined;
  try {
    return await work(() => (session ??= warehouse.session()));
  } finally {
    await (await session)?.release();
  }
}

/** Gives `work` a session, for which the warehouse is opened only if it is asked for. */
export async function withLazySession<T>(
  { engine }: Workspace,
  options: OpenOptions,
  work: (session: RenderOptions['session']) => Promise<T>,
): Promise<T> {
  let warehouse: Warehouse | undefined;
  let session: Promise<Session> | undefined;
  const open = async (): Promise<Session> => {
    warehouse = await engine.open(options);
    return warehouse.session();
  };
  const interrupt = (): void => warehouse?.interrupt();
  try {
    const result = await interruptible(options, interrupt, () => work(() => (session ??= open()))).finally(
      // A failure to open has reached `work` already.
      async () => (await session?.catch(() => undefined))?.release(),
    );
    if (!options.signal?.aborted) await warehouse?.publish?.();
    return result;
  } finally {
    await warehouse?.close();
  }
}

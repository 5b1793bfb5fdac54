/** A stream that a command writes to. */
export interface Output {
  write(text: string): unknown;
  readonly isTTY?: boolean | undefined;
  readonly columns?: number | undefined;
}

/** All that a command knows of its process. */
export interface Io {
  readonly stdout: Output;
  readonly stderr: Output;
  /** Puts a question to the user and gives the answer. Without it, nothing is confirmed. */
  readonly ask?: ((question: string) => Promise<string>) | undefined;
  /** A function, since merely looking at the process's own input starts to hold it open. */
  readonly stdin?: (() => NodeJS.ReadableStream & { readonly isTTY?: boolean }) | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
}

export const EXIT = { done: 0, failed: 1, wrongCall: 2, interrupted: 130 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

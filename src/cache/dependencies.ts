/** For work that read a secret, the clock or chance. Its result is kept while this process lasts, and never written. */
export const UNSTORABLE = 'unstorable';
/** For work whose result is never used again, such as an error, whose hint may draw on the whole project. */
export const EVERYTHING = 'everything';

let noted: Set<string> | undefined;

/** Says that the work under way has read something that is none of its inputs, such as `env HOME`. */
export function dependOn(name: string): void {
  noted?.add(name);
}

const SOUNDS_SECRET = /secret|passw|token|salt|credential|(?:access|api|private)_?key/i;

/** The same for a var or an environment variable. Even a digest of a password would let it be guessed. */
export function dependOnVariable(scope: string, name: string): void {
  noted?.add(`${scope} ${name}`);
  if (noted && SOUNDS_SECRET.test(name)) noted.add(UNSTORABLE);
}

/** The result of `work`, which must not wait for anything, and what it depended on. */
export function track<T>(work: () => T): { value: T; dependencies: ReadonlySet<string> } {
  const dependencies = new Set<string>();
  return { value: noting(dependencies, work), dependencies };
}

/** Adds to the set what `work` depends on before it first waits. */
export function noting<T>(dependencies: Set<string> | undefined, work: () => T): T {
  const outer = noted;
  noted = dependencies;
  try {
    return work();
  } finally {
    noted = outer;
  }
}

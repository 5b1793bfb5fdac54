import type { Engine } from '../engine/engine.ts';
import type { Project } from '../project/project.ts';
import type { Invocation } from './compiler.ts';
import type { MacroIndex } from './macro-index.ts';

/** What every template of one compiler has in common. */
export interface Setup {
  readonly project: Project;
  readonly engine: Engine;
  readonly invocation: Invocation;
  readonly macros: MacroIndex;
}

/** Whether what is probably a slip, such as an undefined name, is an error. Users can't mend an installed package. */
export function isStrict({ project }: Setup, packageName: string): boolean {
  return project.behaviour.strict_settings && packageName === project.name;
}

/** Works a value out once for each compiler. */
export function perSetup<T>(make: (setup: Setup) => T): (setup: Setup) => T {
  const made = new WeakMap<Setup, T>();
  return (setup) => {
    if (!made.has(setup)) made.set(setup, make(setup));
    return made.get(setup) as T;
  };
}

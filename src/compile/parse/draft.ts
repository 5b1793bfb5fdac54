import type { Diagnostic, Problems } from '../../diagnostics/diagnostic.ts';
import { locate, type Location } from '../../diagnostics/location.ts';
import { offsetOf, type Place } from '../../project/place.ts';
import type { NodeDescription, Node, Reference } from '../node.ts';
import type { DefinedMacro } from '../package-macros.ts';
import type { Setup } from '../setup.ts';
import type { Docs } from './docs.ts';

export interface Parsing {
  readonly setup: Setup;
  readonly docs: Docs;
  readonly problems: Problems;
}

/** What a node's templates were seen to ask for. */
export interface Needs {
  readonly references: readonly Reference[];
  readonly macros: readonly DefinedMacro[];
  readonly vars: readonly string[];
  readonly envVars: readonly string[];
  readonly reads: Node['reads'];
  /** The tables that its SQL names without `ref` or `source`, each as the parts of its name. */
  readonly tables?: readonly (readonly string[])[] | undefined;
}

export const NO_NEEDS: Needs = {
  references: [],
  macros: [],
  vars: [],
  envVars: [],
  reads: { runDate: false, firstDay: false, incremental: false, itself: false },
};

/** A node as its own files describe it, before its references are looked up. */
export interface NodeDraft<N extends Node = Node> extends Needs {
  readonly node: NodeDescription<N>;
  /** For a test, which of its references is to the node that it tests. */
  readonly subject?: Reference | undefined;
  /** Where in its file it is defined. */
  readonly start: number | Place;
}

/** A node and the tests that are declared on it, which are parsed and cached together. */
export interface Unit {
  readonly drafts: readonly NodeDraft[];
  readonly diagnostics: readonly Diagnostic[];
}

export function offsetAt(start: NodeDraft['start']): number {
  return typeof start === 'number' ? start : offsetOf(start);
}

export function locateDraft({ node, start }: Pick<NodeDraft, 'node' | 'start'>): Location {
  return locate(node.file, offsetAt(start));
}

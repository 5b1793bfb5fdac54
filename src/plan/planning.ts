import type { Day } from '../calendar/day.ts';
import type { Node, RelationNode } from '../compile/node.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { RunDays } from './days.ts';
import type { FileState } from './files.ts';
import type { Probe } from './probe.ts';
import type { PlanRequest } from './request.ts';
import type { SqlReader } from './sql/reads.ts';

/** All that one plan is made from. `ledger` is as it is before the run. */
export interface Planning extends SqlReader {
  /** The ledger as the steps that are decided on so far will leave it. Until `decide` has begun, it is `ledger`. */
  readonly planned: Ledger;
  readonly request: PlanRequest;
  readonly days: RunDays;
  readonly probe: Probe;
  /** False in a project that asks for nothing that needs a ledger, whose warehouse then holds only its own tables. */
  readonly keepsLedger: boolean;
  /** The selected nodes that the command builds. */
  readonly targets: ReadonlySet<Node>;
  /** The nodes whose table or view exists. */
  readonly existing: ReadonlySet<Node>;
  /** For the loaded days of the selected seeds and file sources, where their files aren't what was loaded. */
  readonly files: ReadonlyMap<Node, ReadonlyMap<Day, FileState>>;
  nodeOf(table: string): RelationNode | undefined;
}

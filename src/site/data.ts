// What the page knows of a warehouse. The browser app shares these types, so this file imports nothing.

export interface SiteData {
  readonly name: string;
  readonly target: string;
  readonly generatedAt: string;
  /** Markdown. */
  readonly overview?: string | undefined;
  /** The `run_date` of the compiled SQL, if any depends on it. */
  readonly day?: string | undefined;
  /** Why the page doesn't say what is built. */
  readonly notice?: string | undefined;
  /** Each after its parents. */
  readonly nodes: readonly SiteNode[];
  readonly lastRun?: SiteRun | undefined;
}

export interface SiteNode {
  readonly id: string;
  readonly label: string;
  readonly kind: 'model' | 'snapshot' | 'analysis' | 'seed' | 'source' | 'exposure';
  /** How it is stored, in a word or two: `view`, `daily table`. */
  readonly form: string;
  readonly layer: string;
  readonly color?: string | undefined;
  /** It keeps its place in the graph, but isn't listed. */
  readonly hidden?: boolean | undefined;
  /** Markdown, like that of a column. */
  readonly description: string;
  readonly tags: readonly string[];
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly parents: readonly string[];
  readonly columns: readonly SiteColumn[];
  readonly tests: readonly SiteTest[];
  readonly code?: string | undefined;
  readonly compiled?: string | undefined;
  /** Why its compiled SQL or its columns are unknown. */
  readonly problem?: string | undefined;
  /** The worst of its days. Absent for what wh doesn't build. */
  readonly state?: BuildState | undefined;
  /** Oldest first. Empty for a node that doesn't depend on the day. */
  readonly days: readonly DaySpan[];
}

export interface ColumnRef {
  readonly node: string;
  readonly column: string;
  /** It is only counted, or it picks, groups or orders rows. */
  readonly indirect?: boolean | undefined;
}

export interface SiteColumn {
  readonly name: string;
  readonly type?: string | undefined;
  readonly description?: string | undefined;
  readonly privacy?: 'personal' | 'masked' | undefined;
  /** The columns of parents that it is computed from. */
  readonly from: readonly ColumnRef[];
}

export type BuildState = 'built' | 'older' | 'missing' | 'stale' | 'failed';

/** Consecutive days in one state, both ends included. */
export interface DaySpan {
  readonly from: string;
  readonly to: string;
  readonly state: BuildState;
}

export type StepStatus = 'success' | 'skipped' | 'error' | 'pass' | 'warn' | 'fail';

export interface SiteTest {
  readonly name: string;
  readonly column?: string | undefined;
  /** Its arguments, or its description. */
  readonly detail: string;
  readonly warnsOnly: boolean;
  readonly result?:
    | {
        readonly status: StepStatus;
        readonly failures?: number | undefined;
        readonly day?: string | undefined;
        readonly at: string;
      }
    | undefined;
}

export interface SiteRun {
  readonly command: string;
  readonly startedAt: string;
  readonly seconds: number;
  /** Of all its steps. A long run lists only some of them. */
  readonly counts: Partial<Record<StepStatus, number>>;
  readonly steps: readonly SiteStep[];
}

export interface SiteStep {
  readonly label: string;
  /** The node that it built or tested, if the project still has it. */
  readonly node?: string | undefined;
  readonly day?: string | undefined;
  readonly status: StepStatus;
  readonly worker: number;
  /** Seconds into the run. */
  readonly start: number;
  readonly seconds: number;
  readonly rows?: number | undefined;
  readonly failures?: number | undefined;
  /** Where it failed. */
  readonly place?: string | undefined;
}

/** What `wh docs serve` tells an open page, at once and after every change. */
export interface LiveState {
  /** Names the data now at `data.json`. */
  readonly generatedAt: string;
  /** Why the latest save couldn't be shown. */
  readonly problem?: string | undefined;
}

// What the page knows of a warehouse. The browser app shares these types, so this file imports nothing of Node's.
import type { ShownState } from '../inspect/shown-states.ts';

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
  /** The errors in the project's SQL, as the terminal prints them. */
  readonly errors?: string | undefined;
  /** Each after its parents. */
  readonly nodes: readonly SiteNode[];
  readonly lastRun?: SiteRun | undefined;
  readonly environments?: readonly SiteEnvironment[] | undefined;
}

export interface SiteEnvironment {
  readonly name: string;
  readonly state: 'current' | 'outdated' | 'in use';
  /** Absent if it couldn't be compared with production. */
  readonly changes?: readonly SiteChange[] | undefined;
}

/** How an environment's version of a table differs from production's. */
export interface SiteChange {
  readonly node: string;
  readonly isNew: boolean;
  /** Set where only these days can differ. */
  readonly days?: readonly Span[] | undefined;
  readonly rows: Readonly<Record<'added' | 'removed' | 'changed', number>>;
  /** Each in words, such as `tax added`. */
  readonly columns: readonly string[];
}

export interface SiteNode {
  readonly id: string;
  readonly label: string;
  readonly kind: 'model' | 'snapshot' | 'analysis' | 'seed' | 'source' | 'exposure';
  /** How it is stored, in a word or two: `view`, `daily table`. */
  readonly form: string;
  readonly layer: string;
  readonly color?: string | undefined;
  /** It keeps its place in the graph, but isn't listed, and its columns have numbers for names. */
  readonly hidden?: boolean | undefined;
  /** Markdown, like that of a column. */
  readonly description: string;
  readonly tags: readonly string[];
  readonly facts: readonly Fact[];
  /** Its `meta`, whose names are the user's own. */
  readonly meta?: readonly Fact[] | undefined;
  readonly parents: readonly string[];
  readonly columns: readonly SiteColumn[];
  readonly tests: readonly SiteTest[];
  readonly code?: string | undefined;
  readonly compiled?: string | undefined;
  /** Why its compiled SQL or its columns are unknown. */
  readonly problem?: string | undefined;
  /** It may have more columns than are listed, personal ones too. */
  readonly lacksColumns?: boolean | undefined;
  /** The worst of its days. Absent for what wh doesn't build. */
  readonly state?: BuildState | undefined;
  /** Of a node that doesn't depend on the day: why it is in that state. */
  readonly why?: Why | undefined;
  /** Oldest first. Empty for a node that doesn't depend on the day. */
  readonly days: readonly DaySpan[];
  readonly reads?: SiteReads | undefined;
}

export type Fact = readonly [name: string, value: string];

/** The days of other tables that the build of one day reads. */
export interface SiteReads {
  readonly day: string;
  readonly windows: readonly {
    readonly node: string;
    /** Without `from`, it is every day up to `to`. Without `to`, it is every later day. */
    readonly days: readonly { readonly from?: string | undefined; readonly to?: string | undefined }[];
  }[];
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
  /** Of a personal column: what it holds, such as `phone`. */
  readonly holds?: readonly string[] | undefined;
  /** The columns of parents that it is computed from. */
  readonly from: readonly ColumnRef[];
}

export type BuildState = ShownState;

/** In a reason, it stands for the day that the reason is about, so that a run of such days is one span. */
export const OWN_DAY = '{day}';

/** As `wh status` tells it. There is none for a day that is up to date, or that no run has come to. */
export interface Why {
  readonly reason?: string | undefined;
  /** The names of the tests that kept it from being published. */
  readonly tests?: readonly string[] | undefined;
}

/** Both ends are included. */
export interface Span {
  readonly from: string;
  readonly to: string;
}

/** Consecutive days that are in one state for one reason. */
export interface DaySpan extends Span, Why {
  readonly state: BuildState;
}

export type TestStatus = 'pass' | 'warn' | 'fail' | 'error';

export type StepStatus = TestStatus | 'success' | 'skipped';

export interface SiteTest {
  readonly name: string;
  readonly column?: string | undefined;
  /** Its arguments, or its description. */
  readonly detail: string;
  readonly warnsOnly: boolean;
  /** The worst of those that still stand, and of equally bad ones the newest. */
  readonly result?:
    | {
        readonly status: TestStatus;
        readonly failures?: number | undefined;
        readonly day?: string | undefined;
        readonly at?: string | undefined;
      }
    | undefined;
  /** Where it is run day by day: the days of each result, the worst first. */
  readonly days?: readonly { readonly status: TestStatus; readonly days: readonly Span[] }[] | undefined;
}

export interface SiteRun {
  readonly command: string;
  readonly startedAt: string;
  readonly seconds: number;
  readonly ending: 'done' | 'failed' | 'interrupted';
  /** As in the terminal's summary. */
  readonly totals: {
    readonly built: number;
    readonly failed: number;
    readonly skipped: number;
    readonly tests: { readonly passed: number; readonly warned: number; readonly failed: number };
  };
  /** A very long run lists only some of them. */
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
  /** Why it failed or was skipped. */
  readonly reason?: string | undefined;
}

/** What `wh docs serve` tells an open page, at once and after every change. */
export interface LiveState {
  /** Names the data now at `data.json`. */
  readonly generatedAt: string;
  /** What is wrong with the project since the latest save. */
  readonly errors?: string | undefined;
}

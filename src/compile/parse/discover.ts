import { isDeepStrictEqual } from 'node:util';
import { addDays } from '../../calendar/day.ts';
import { Problems, WhError } from '../../diagnostics/diagnostic.ts';
import type { ConfigLayer } from '../../project/config.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import { isPureSelect, modelStorage } from '../../project/storage.ts';
import { parseQuery, tablesOf } from '../../sql/index.ts';
import { hasJinja, isRunaway, renderSync, type RenderOptions, type Template } from '../../template/index.ts';
import { Context } from '../context/context.ts';
import { TemplateUsage, type Phase } from '../context/scope.ts';
import { embeddedTemplate } from '../embedded.ts';
import { referenceKey, type NodeDescription, type Node, type Reference } from '../node.ts';
import { isStrict, type Setup } from '../setup.ts';
import type { NodeDraft } from './draft.ts';
import { addMentions } from './mentions.ts';
import { standInDay, ParsePhase } from './phase.ts';
import { overallMaxima } from './maxima.ts';

/** A node whose template is about to be parsed. */
export interface Subject<N extends Node = Node> {
  readonly start: NodeDraft['start'];
  readonly packageName: string;
  /** With `partial`, more calls of `config()` may follow. */
  describe(calls: readonly ConfigLayer[], problems: Problems, partial: boolean): NodeDescription<N>;
  /** Gives the SQL, where that is a select which the user wrote. */
  readonly run: (context: Context, options: RenderOptions) => string | void;
  /** Notes what is written in the code that `run` runs. */
  readonly mention: (usage: TemplateUsage) => void;
}

type Code = Pick<Subject, 'run' | 'mention'>;

export function codeOf(setup: Setup, template: Template, packageName: string): Code {
  return {
    run: (context, options) => renderSync(template, context.globals, options).text,
    mention: (usage) => addMentions(template, setup.macros, packageName, usage),
  };
}

const OF_THE_INVOCATION = ['flags', 'invocation_args_dict', 'selected_resources', 'run_started_at', 'modules'];

/** With any of these, a template may do more when it is rendered than when it is parsed. */
const LATE_NAMES = ['execute', 'graph', 'model', ...OF_THE_INVOCATION];

/** Runs a node's templates without a database, to learn its settings and what it needs. */
export function discover<N extends Node>(setup: Setup, subject: Subject<N>, problems: Problems): NodeDraft<N> {
  const discovery = new Discovery(setup, subject);
  const { calls } = discovery.first(subject);
  const node = subject.describe(calls, problems, false);
  if (!node.config.enabled) return discovery.draft(node, false);

  discovery.otherBranches(subject, node, calls);
  const readsItself = discovery.usage.names.has('this');
  for (const [setting, text] of templatedSettings(node)) {
    problems.attempt(() => {
      const template = embeddedTemplate(text, () => locateSetting(node.config, setting));
      const code = codeOf(setup, template, node.packageName);
      discovery.first(code, node);
      discovery.otherBranches(code, node);
    });
  }
  if (discovery.fault) problems.add(...discovery.fault.diagnostics);
  return discovery.draft(node, readsItself);
}

/** Settings that are rendered only when they are used. */
function templatedSettings({ config }: NodeDescription): (readonly [string, string])[] {
  const settings = [
    ...config.pre_hook.map(({ sql }) => ['pre_hook', sql] as const),
    ...config.post_hook.map(({ sql }) => ['post_hook', sql] as const),
    ['location', config.location ?? ''] as const,
    ['where', config.where ?? ''] as const,
  ];
  return settings.filter(([, text]) => typeof text === 'string' && hasJinja(text));
}

class Discovery {
  readonly usage = new TemplateUsage();
  /** The first slip that a render is sure to meet. It matters only if the node is enabled. */
  fault: WhError | undefined;
  private readonly references = new Map<string, Reference>();
  private readonly calledMacros = new Set<string>();
  private readonly tables = new Map<string, string[]>();
  private readonly maxima = new Set<string>();
  private readonly usual: Phase['options'];

  constructor(
    private readonly setup: Setup,
    private readonly subject: Subject,
  ) {
    this.usual = { day: standInDay(setup), isFirstDay: false };
  }

  first(code: Code, node?: NodeDescription): ParsePhase {
    // The other passes take branches that dbt doesn't, so what they call isn't listed.
    this.usage.calledMacros.clear();
    const phase = this.pass(code, this.usual, node);
    for (const id of this.usage.calledMacros) this.calledMacros.add(id);
    return phase;
  }

  /** The first day and an incremental run may read other nodes than the usual run does. */
  otherBranches(code: Code, node: NodeDescription, calls?: readonly ConfigLayer[]): void {
    const { names } = this.usage;
    const attempt = (options: Phase['options']): ParsePhase | undefined =>
      unlessFaulty(() => this.pass(code, options, calls ? undefined : node));
    if (names.has('is_incremental') && !isPureSelect(modelStorage(node.config))) {
      attempt({ day: this.usual.day, isFirstDay: false, isIncremental: true });
    }
    if (names.has('is_first_day') || names.has('run_date')) {
      const { startDate } = this.setup.project;
      const day = startDate !== undefined && startDate !== this.usual.day ? startDate : addDays(this.usual.day, -1);
      const onFirstDay = attempt({ day, isFirstDay: true });
      if (calls && onFirstDay) this.fault ??= settingOfTheDay(calls, onFirstDay.calls);
    }
    if (this.isPartial()) code.mention(this.usage);
  }

  draft<N extends Node>(node: NodeDescription<N>, itself: boolean): NodeDraft<N> {
    const { names, macros, vars, envVars } = this.usage;
    const reads = {
      runDate: names.has('run_date'),
      firstDay: names.has('is_first_day'),
      incremental: names.has('is_incremental'),
      itself,
      maxima: this.maxima.size > 0 ? [...this.maxima] : undefined,
      invocation: names.has('invocation_id') || OF_THE_INVOCATION.some((name) => names.has(name)) || undefined,
    };
    const references = [...this.references.values()];
    if (this.calledMacros.size > 0) Object.assign(node, { calledMacros: [...this.calledMacros] });
    return {
      node,
      start: this.subject.start,
      references,
      macros: [...macros],
      vars: [...vars],
      envVars: [...envVars],
      reads,
      tables: this.tables.size > 0 ? [...this.tables.values()] : undefined,
    };
  }

  private isPartial(): boolean {
    return LATE_NAMES.some((name) => this.usage.names.has(name));
  }

  private pass(code: Code, options: Phase['options'], node: NodeDescription | undefined): ParsePhase {
    if (!isStrict(this.setup, this.subject.packageName)) return this.render(code, options, node, 'chainable');
    try {
      return this.render(code, options, node, 'strict');
    } catch (error) {
      if (!isSlip(error)) throw error;
      const isSure = !this.isPartial() && error.diagnostics[0]?.code !== 'raised-error';
      if (isSure) this.fault ??= error;
      const phase = unlessFaulty(() => this.render(code, options, node, 'chainable'));
      if (!phase) throw error;
      return phase;
    }
  }

  private render(
    code: Code,
    options: Phase['options'],
    node: NodeDescription | undefined,
    mode: 'strict' | 'chainable',
  ): ParsePhase {
    const { setup, subject } = this;
    const describe = (calls: readonly ConfigLayer[]): NodeDescription =>
      node ?? subject.describe(calls, new Problems(), true);
    const phase = new ParsePhase(setup, subject.packageName, options, mode === 'chainable', describe);
    const context = new Context(setup, phase, this.usage);
    const sql = code.run(context, { knownNames: context.templateOptions.knownNames, undefined: mode });
    if (sql && setup.project.behaviour.infer_parents) this.noteTables(sql, phase);
    for (const reference of phase.references) {
      const key = referenceKey(reference);
      if (!this.references.has(key)) this.references.set(key, reference);
    }
    return phase;
  }

  private noteTables(sql: string, { printed, options }: ParsePhase): void {
    // The dialect isn't settled yet. Spark's grammar reads HiveQL too, with the engine's quoted names in it.
    const query = parseQuery(sql, this.setup.engine.dialect.syntax).query ?? parseQuery(sql, 'spark-ansi').query;
    // An incremental run asks for the model's own latest day, which says nothing of its inputs.
    for (const column of query && !options.isIncremental ? overallMaxima(query) : []) this.maxima.add(column);
    for (const { path } of query ? tablesOf(query) : []) {
      const written = sql.slice(path[0]?.start, path.at(-1)?.end);
      if (!printed.has(written))
        this.tables.set(
          written,
          path.map(({ text }) => text),
        );
    }
  }
}

function isSlip(error: unknown): error is WhError {
  return error instanceof WhError && !error.diagnostics.some(isRunaway);
}

function unlessFaulty<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isSlip(error)) return undefined;
    throw error;
  }
}

/** `config()` runs once, so a value worked out from the day would be wrong on every other. */
function settingOfTheDay(calls: readonly ConfigLayer[], others: readonly ConfigLayer[]): WhError | undefined {
  const merged = (layers: readonly ConfigLayer[]): Record<string, unknown> =>
    Object.fromEntries(layers.flatMap(({ values }) => Object.entries(values)));
  const [usual, other] = [merged(calls), merged(others)];
  const name = Object.keys({ ...usual, ...other }).find((key) => !isDeepStrictEqual(usual[key], other[key]));
  if (name === undefined) return undefined;
  return new WhError({
    code: 'setting-of-the-day',
    message: `"${name}" changes with the day, but config() is worked out only once.`,
    hint: `A hook is rendered each time it runs, so put the template inside its quotes: post_hook="... '{{ run_date }}'".`,
    location: [...calls, ...others].find(({ values }) => name in values)?.locate([name]),
  });
}

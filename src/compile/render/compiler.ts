import type { Day } from '../../calendar/day.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate, type Location } from '../../diagnostics/location.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { locatePlace } from '../../project/place.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import {
  callAsync,
  fromJs,
  hasJinja,
  isDict,
  parseTemplate,
  renderSync,
  str,
  type Template,
  type Value,
} from '../../template/index.ts';
import type { Compiler, Hook, Manifest, ProjectHook, RenderedSql, RenderOptions } from '../compiler.ts';
import { withoutNones } from '../context/builtins.ts';
import { Context } from '../context/context.ts';
import { hooksData } from '../data/resources.ts';
import { embeddedTemplate } from '../embedded.ts';
import { materializationOf } from '../materialization.ts';
import { isHive, type Node, type RelationNode } from '../node.ts';
import type { DefinedMacro } from '../package-macros.ts';
import { callsIn, namesNoNode } from '../written-calls.ts';
import { findNode, RenderPhase, type Rendering } from './phase.ts';
import { Render } from './render.ts';

export class ProjectCompiler implements Compiler {
  /** A source's path is rendered for each of its days. */
  private readonly settings = new Map<string, Template>();

  constructor(
    private readonly rendering: Rendering,
    readonly manifest: Manifest,
  ) {}

  render(node: Node, options: RenderOptions): Promise<RenderedSql> {
    return Render.of(this.rendering, node, options).node(node);
  }

  async renderInline(text: string, options: RenderOptions, node?: Node): Promise<RenderedSql> {
    const template = node
      ? embeddedTemplate(text, () => locateText(node, text))
      : parseTemplate({ path: '<inline>', text });
    if (!node || !isHive(node) || !options.asWritten) return this.start(node, options).template(template);
    const request = { node, packageName: node.packageName, options, keepsToParents: false, isHive: true };
    return new Render(this.rendering, request).template(template);
  }

  renderSetting(node: Node, text: string, day: Day): string {
    if (!hasJinja(text)) return text;
    const { setup } = this.rendering;
    const options = { day, isFirstDay: day === setup.project.startDate };
    const request = { node, packageName: node.packageName, options, keepsToParents: false };
    const context = new Context(setup, new RenderPhase(this.rendering, request, undefined));
    const key = `${node.id} ${text}`;
    const template = this.settings.get(key) ?? embeddedTemplate(text, () => locateText(node, text));
    this.settings.set(key, template);
    return renderSync(template, context.globals, context.templateOptions).text;
  }

  hooks(node: Node, moment: 'pre' | 'post'): readonly Hook[] {
    const setting = `${moment}_hook` as const;
    const at = (): Location => locateSetting(node.config, setting) ?? locate(node.file, node.offset);
    return node.config[setting].map(({ sql, transaction }) => ({
      inTransaction: transaction,
      render: async (options) => this.start(node, options).template(embeddedTemplate(sql, at)),
    }));
  }

  projectHooks(moment: 'start' | 'end'): readonly ProjectHook[] {
    const { setup } = this.rendering;
    const [root, ...others] = setup.project.packages;
    return [...others, root].flatMap((owner) =>
      (moment === 'start' ? owner.onRunStart : owner.onRunEnd).map(({ sql, place }, index) => {
        const name = `${owner.name}-on-run-${moment}-${index}`;
        const render = async (options: RenderOptions): Promise<RenderedSql> => {
          const model = withoutNones(fromJs(hooksData(setup, owner).find((hook) => hook['name'] === name)));
          const started = this.start(
            undefined,
            { ...options, globals: { model, this: null, ...options.globals } },
            owner.name,
          );
          return started.template(embeddedTemplate(sql, () => locatePlace(place)));
        };
        return { packageName: owner.name, name, text: sql, inTransaction: false, render };
      }),
    );
  }

  resolve(text: string, from: Node): RelationNode {
    const [reference] = callsIn(text);
    const location = (): Location => locate(from.file, from.offset);
    if (!reference) throw new WhError({ ...namesNoNode(text), location: location() });
    try {
      return findNode(this.rendering, reference, from.packageName);
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      throw new WhError(error.diagnostics.map((fault) => ({ ...fault, location: location() })));
    }
  }

  nodeNamed(path: readonly string[]): RelationNode | undefined {
    const { nodes, tables } = this.rendering.linked;
    return nodes.get(tables().find(path)?.id ?? '') as RelationNode | undefined;
  }

  hasMaterialization(node: Node): boolean {
    return materializationOf(this.rendering.setup, node) !== undefined;
  }

  async runMaterialization(node: Node, sql: string, options: RenderOptions): Promise<Value | undefined> {
    const macro = materializationOf(this.rendering.setup, node);
    if (!macro) throw new Error(`No materialization block builds ${node.id}`);
    const globals = { sql, compiled_code: sql, pre_hooks: [], post_hooks: [], ...options.globals };
    const { context } = this.start(node, { ...options, globals });
    await callAsync(context.bind(macro), [], new Map(), context.templateOptions);
    const main = context.results.get('main');
    return isDict(main) ? main.get('table') : undefined;
  }

  hasMacro(name: string, node: Node | undefined): boolean {
    return this.rendering.setup.macros.isOverridden(name, this.packageOf(node));
  }

  async callMacro(
    name: string,
    args: Record<string, unknown>,
    node: Node | undefined,
    options: RenderOptions,
  ): Promise<string> {
    const { macros } = this.rendering.setup;
    const packageName = this.packageOf(node);
    const known = (): string[] => macros.namesFor(packageName);
    // From the command line, a package's macro can be named without its package.
    const qualified = (): string => known().find((other) => other.endsWith(`.${name}`)) ?? name;
    const macro = macros.find(name, packageName) ?? (node ? undefined : macros.find(qualified(), packageName));
    if (!macro) {
      throw new WhError({
        code: 'unknown-macro',
        message: `There is no macro named "${name}".`,
        hint: didYouMean(name, known()),
      });
    }
    const result = await this.call(macro, args, node, options);
    return result === null ? '' : str(result);
  }

  private call(
    macro: DefinedMacro,
    args: Record<string, unknown>,
    node: Node | undefined,
    options: RenderOptions,
  ): Promise<Value> {
    const { context } = this.start(node, options, node || macro.inLibrary ? undefined : macro.packageName);
    const keywords = new Map(Object.entries(args).map(([key, value]) => [key, fromJs(value)]));
    return callAsync(context.bind(macro), [], keywords, context.templateOptions);
  }

  private start(node: Node | undefined, options: RenderOptions, packageName = this.packageOf(node)): Render {
    return new Render(this.rendering, { node, packageName, options, keepsToParents: false });
  }

  private packageOf(node: Node | undefined): string {
    return node?.packageName ?? this.rendering.setup.project.name;
  }
}

/** Where the setting with this text is written, or else the node. */
function locateText(node: Node, text: string): Location {
  const nameIn = (settings: object): string | undefined =>
    Object.entries(settings).find(([, value]) => value === text)?.[0];
  if (node.kind === 'source') return locatePlace(node.table.place, nameIn(node.table.settings) ?? 'name');
  return locateSetting(node.config, nameIn(node.config) ?? '') ?? locate(node.file, node.offset);
}

import { join } from 'node:path';
import { Problems } from '../diagnostics/diagnostic.ts';
import { dbtSetting } from '../project/environment.ts';
import { resolvePath } from '../project/files.ts';
import { type Place, within } from '../project/place.ts';
import { chooseTarget } from '../project/profiles.ts';
import { contextOf, findProjectRoot, openProjectFile, readSettings } from '../project/project-file.ts';
import type { ProjectOptions } from '../project/project.ts';
import type { YamlContext } from '../project/render-yaml.ts';
import type { WebhookSettings } from '../project/schema/notify.ts';
import { readCliVars } from '../project/vars.ts';

export interface Webhook extends WebhookSettings {
  readonly place: Place;
}

export interface NotifySettings {
  readonly project: string;
  /** Undefined if the project is too broken to tell. */
  readonly target: string | undefined;
  readonly database: string | undefined;
  readonly webhooks: readonly Webhook[];
  /** What Jinja in their settings can see. */
  readonly context: YamlContext;
  /** Where wh remembers the failures that it has told of. */
  readonly memoryFolder: string;
}

/**
 * The webhooks of the chosen target, or undefined if there are none. Only the project file is read, and of that as
 * little as will do, since a broken project is one of the things to be told. Its faults are the loader's to report.
 */
export function readNotifySettings(options: ProjectOptions): NotifySettings | undefined {
  const env = options.env ?? process.env;
  const problems = new Problems();
  const root = problems.attempt(() => findProjectRoot(options.projectDir, env));
  const written = root === undefined ? undefined : openProjectFile(root, root, problems);
  if (!written?.data['notify']) return undefined;

  const project = String(written.data['name']);
  const vars = problems.attempt(() => readCliVars(options.vars, written.isDbt)) ?? new Map();
  const target = problems.attempt(() => chooseTarget(written, options, { env, vars }))?.name ?? options.target;
  const outer = { env, vars, names: { target: { name: target }, project_name: project } };
  const read = (key: string): ReturnType<typeof readSettings> =>
    problems.attempt(() => readSettings({ ...written, data: { ...written.data, name: 'any' } }, outer, [key]));
  const listed = read('notify')?.notify ?? [];
  const place = within(written.place, 'notify');
  const all = Array.isArray(listed)
    ? listed.map((webhook, index) => ({ ...webhook, place: within(place, index) }))
    : [{ ...listed, place }];
  // Of a run whose target can't be told, one message too many is better than none.
  const webhooks = all.filter(({ targets }) => !targets || target === undefined || [targets].flat().includes(target));

  const stated = options.targetPath ?? (written.isDbt ? dbtSetting(env, 'TARGET_PATH') : undefined);
  const folder = resolvePath(written.root, stated ?? read('target-path')?.['target-path'] ?? 'target', env);
  const memoryFolder = join(folder, 'notified');
  return { project, target, database: options.database, webhooks, context: contextOf(written, outer), memoryFolder };
}

import * as z from 'zod';
import { Problems } from '../../diagnostics/diagnostic.ts';
import { registerSecret } from '../../diagnostics/secrets.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { omit, type Data } from '../data.ts';
import { findPackagesFile } from '../installed-packages.ts';
import { locatePlace, within, type Place } from '../place.ts';
import { renderYaml, type YamlContext } from '../render-yaml.ts';
import { optional, values } from '../schema/values.ts';
import { locator, validate, type Checking } from '../validate.ts';

const { text, label, flag, mapping } = values();
const notAnOption = (schema: z.ZodType<string>): z.ZodType<string> =>
  schema.refine((value) => /^[^-]/.test(value), "it can't be empty or start with a dash");

const folderName = text.regex(/^\w[\w.-]*$/, 'use letters, digits, dots, dashes and underscores');

const SCHEMAS = {
  local: z.strictObject({ local: text.min(1), name: text.nullish() }),
  git: z.strictObject({
    git: notAnOption(text),
    ...optional({ revision: notAnOption(label), subdirectory: text, 'warn-unpinned': flag, name: text }),
  }),
  package: z.strictObject({
    package: text.regex(/^\w[\w.-]*\/\w[\w.-]*$/, 'write it as owner/name'),
    version: z.union([label, z.array(label)]),
    ...optional({ install_prerelease: flag, name: text }),
  }),
  tarball: z.strictObject({ tarball: z.url({ protocol: /^https?$/ }), name: folderName.nullish() }),
};

type Kind = keyof typeof SCHEMAS;

/** One entry of `packages.yml`. */
export type PackageRequest<K extends Kind = Kind> = K extends Kind
  ? {
      readonly kind: K;
      readonly settings: z.output<(typeof SCHEMAS)[K]>;
      /** Before Jinja was rendered, so without the values of secrets. */
      readonly written: Data;
      readonly place: Place;
      /** The folder of the project or package that lists it. */
      readonly folder: string;
    }
  : never;

/** What the project or package in `folder` lists. */
export function readRequests(
  projectRoot: string,
  folder: string,
  context: YamlContext,
  unknown: Checking['unknown'],
): PackageRequest[] {
  const checking = { problems: new Problems(), unknown };
  const found = findPackagesFile(projectRoot, folder, checking);
  const schema = z.strictObject({ packages: z.array(mapping).nullish() });
  const entries = found && validate(schema, omit(found.data, ['projects']), locator(found.place), checking)?.packages;
  const requests = entries?.flatMap((written, index) => {
    const place = within(found?.place as Place, 'packages', index);
    const data = renderYaml(written, place, { context, checking });
    return (data && readRequest(data, { written, place, folder }, checking)) ?? [];
  });
  checking.problems.throwIfAny();
  return requests ?? [];
}

function readRequest(
  data: Data,
  origin: Pick<PackageRequest, 'written' | 'place' | 'folder'>,
  checking: Checking,
): PackageRequest | undefined {
  const kinds = Object.keys(SCHEMAS) as Kind[];
  const kind = kinds.find((key) => key in data);
  if (kind === undefined) {
    checking.problems.add({
      code: 'invalid-setting',
      message: `A package needs one of ${kinds.join(', ')}`,
      hint:
        'private' in data
          ? 'List a private package under "git", with its address.'
          : didYouMean(Object.keys(data)[0] ?? '', kinds),
      location: locatePlace(origin.place),
    });
    return undefined;
  }
  // A token in an address is its password or, if it has none, its user.
  const [, user, password] = /^https?:\/\/([^/@:]*)(?::([^/@]*))?@/.exec(String(data[kind])) ?? [];
  registerSecret(password ?? user ?? '');
  const settings = validate<unknown>(SCHEMAS[kind], data, locator(origin.place), checking);
  return settings === undefined ? undefined : ({ kind, settings, ...origin } as PackageRequest);
}

import type { Workspace } from '../../workspace/workspace.ts';
import { wordsOf } from '../relations.ts';

/** Every word between a `create` and the definition that follows it, in templates that haven't been rendered. */
export function createdNames({ graph, compiler }: Workspace): Set<string> {
  const texts = [
    ...compiler.manifest.macros().flatMap(({ inLibrary, text }) => (inLibrary ? [] : [text])),
    ...compiler.projectHooks('start').map(({ text }) => text),
    ...graph.order.flatMap(({ code, config }) => [
      code,
      config.sql_header ?? '',
      ...[...config.pre_hook, ...config.post_hook].map(({ sql }) => sql),
    ]),
  ];
  return new Set(
    texts.flatMap((text) => text.match(/\bcreate\s(?:\{\{.*?\}\}|[^;(])*?(?=\(|\sas\s)/gis) ?? []).flatMap(wordsOf),
  );
}

import { Problems } from '../../diagnostics/diagnostic.ts';
import { isData, type Data } from '../data.ts';
import { within, type KeyPath } from '../place.ts';
import type { SemanticEntry } from '../properties.ts';
import { renderYaml, type YamlContext } from '../render-yaml.ts';
import type { EntryContext } from './entry.ts';

const SECTIONS = { semantic_models: 'semantic_model', metrics: 'metric', saved_queries: 'saved_query' } as const;

/** These hold the semantic layer's own templates, or call `doc()`. */
function isLate(path: KeyPath): boolean {
  return path.some((key) => key === 'filter' || key === 'where' || key === 'description');
}

/** wh builds nothing from the semantic layer, so its entries aren't checked, and a faulty one is left out. */
export function readSemanticEntries(data: Data, { file, place }: EntryContext, context: YamlContext): SemanticEntry[] {
  return Object.entries(SECTIONS).flatMap(([section, kind]) =>
    [data[section]].flat().flatMap((entry, index) => {
      if (!isData(entry)) return [];
      const at = within(place, section, index);
      const written = renderYaml(entry, at, {
        context,
        checking: { problems: new Problems(), unknown: 'ignore' },
        isLate,
      });
      const { name, config } = written ?? {};
      if (!written || typeof name !== 'string' || (isData(config) && config['enabled'] === false)) return [];
      return [{ kind, name, file, place: at, written }];
    }),
  );
}

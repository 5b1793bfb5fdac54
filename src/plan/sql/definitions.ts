import { nameValue, splitStatements, type SqlDialect, type Token, tokenize } from '../../sql/index.ts';

/** Something that a hook creates, and that a model's SQL can then name. */
export interface HookDefinition {
  readonly kind: string;
  /** Without its schema, in lower case. */
  readonly name: string;
  readonly tokens: readonly Token[];
}

const MODIFIERS = new Set(['or', 'replace', 'temp', 'temporary', 'global', 'external', 'if', 'not', 'exists']);

export function definitionsIn(scripts: readonly string[], syntax: SqlDialect): HookDefinition[] {
  return scripts.flatMap((script) =>
    (/\bcreate\b/i.test(script) ? splitStatements(script, syntax) : []).flatMap(({ start, end }) => {
      const tokens = tokenize(script.slice(start, end), syntax);
      const [verb, kind, ...rest] = tokens.filter(({ key }) => !MODIFIERS.has(key));
      const name = rest.find((token, index) => token.key !== '.' && rest[index + 1]?.key !== '.');
      return verb?.key === 'create' && kind && name ? [{ kind: kind.key, name: nameIn(name), tokens }] : [];
    }),
  );
}

/** The name that a token spells, in lower case. Empty for a token that is no name. */
export function nameIn(token: Token): string {
  return token.kind === 'word' || token.kind === 'quoted-name' ? nameValue(token).toLowerCase() : '';
}

/** Those that the tokens name, and those that they name in turn. */
export function definitionsUsed(tokens: readonly Token[], definitions: readonly HookDefinition[]): HookDefinition[] {
  if (definitions.length === 0) return [];
  const names = new Set(tokens.map(nameIn));
  for (const name of names)
    for (const definition of definitions)
      if (definition.name === name) for (const token of definition.tokens) names.add(nameIn(token));
  return definitions.filter(({ name }) => names.has(name));
}

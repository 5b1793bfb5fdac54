import { nameValue, type Token } from '../../sql/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { Outline } from '../outline.ts';
import { CodeHashes } from '../sql/code.ts';
import { TrialRenderer } from '../sql/render.ts';
import type { Rename } from './find.ts';

/** The hashes that the project's code would have if these tables still had their old names. */
export function formerCode(workspace: Workspace, renames: readonly Rename[]): CodeHashes {
  const respell = (tokens: Token[]): Token[] => {
    const former = [...tokens];
    for (const [at, name] of tokens.entries()) {
      const schema = tokens[at - 2];
      if (tokens[at - 1]?.key !== '.' || !schema) continue;
      const { from } =
        renames.find(
          ({ node: { relation } }) => relation.name === nameValue(name) && relation.schema === nameValue(schema),
        ) ?? {};
      if (from) [former[at - 2], former[at]] = [spelled(schema, from.schema), spelled(name, from.name)];
    }
    return former;
  };
  const spelled = (token: Token, name: string): Token => ({
    ...token,
    text: token.kind === 'quoted-name' ? workspace.engine.dialect.quoteName(name) : name,
  });
  return new CodeHashes(workspace, new Outline(workspace.graph), new TrialRenderer(workspace), respell);
}

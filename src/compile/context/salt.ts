import { dependOn, UNSTORABLE } from '../../cache/index.ts';
import { registerSecret } from '../../diagnostics/secrets.ts';
import type { Dialect } from '../../engine/engine.ts';
import { str, TemplateObject, type Call, type MaybeAsync, type Value } from '../../template/index.ts';

/** The macro whose second argument is a secret. Whoever knows the salt can hash every possible value and compare. */
export const SALTED_MASK = 'mask_hash';

/** A short salt, or a plain word, is also a part of names and of other text. It is hidden only where it stands in quotes. */
const UNMISTAKABLE = /^(?:.{12,}|(?=.*[^a-z_]).{8,})$/is;

/** Tells `redact` of each salt that the macro is called with. */
export class SaltedMask extends TemplateObject {
  readonly typeName = 'macro';

  constructor(
    private readonly macro: TemplateObject,
    private readonly dialect: Dialect,
  ) {
    super();
  }

  override call(call: Call): MaybeAsync<Value> {
    dependOn(UNSTORABLE);
    const given = call.args[1] ?? call.kwargs.get('salt');
    const salt = typeof given === 'object' || given === undefined ? '' : str(given);
    if (salt !== '')
      for (const quoted of [this.dialect.quoteText(salt), `'${salt}'`, `"${salt}"`]) registerSecret(quoted);
    if (UNMISTAKABLE.test(salt)) registerSecret(salt);
    return this.macro.call?.(call) ?? null;
  }
}

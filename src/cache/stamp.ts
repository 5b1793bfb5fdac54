// A stamp is a short text that changes with what it stands for. Stamps are joined to make the stamp of several things.
import { hash } from 'node:crypto';

/** In the stamp of a result that must not be written, and so in the stamps of all that is made from it. */
export const UNSTORABLE_MARK = '\0';

export function digest(text: string): string {
  return hash('sha256', text, 'base64').slice(0, 16);
}

const secrets = new Set<string>();

/** From now on `redact` hides this text. Call it wherever a password or token enters wh. */
export function registerSecret(secret: string): void {
  if (secret !== '') secrets.add(secret);
}

/** Every message and artifact passes through here on its way out. */
export function redact(text: string): string {
  // Longest first, so that a secret inside another doesn't leave the rest of that one showing.
  const ordered = [...secrets].sort((a, b) => b.length - a.length);
  return ordered.reduce((safe, secret) => safe.replaceAll(secret, '*****'), text);
}

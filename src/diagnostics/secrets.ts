const secrets = new Set<string>();

/** From now on `redact` hides this text. Call it wherever a password or token enters wh. */
export function registerSecret(secret: string): void {
  if (secret !== '') secrets.add(secret);
}

export function hasSecrets(): boolean {
  return secrets.size > 0;
}

/** Every message and artifact passes through here on its way out. */
export function redact(text: string): string {
  // Longest first, so that a secret inside another doesn't leave the rest of that one showing.
  const ordered = [...secrets].sort((a, b) => b.length - a.length);
  const hidden = ordered.reduce((safe, secret) => safe.replaceAll(secret, '*****'), text);
  // A code frame can show a connection URL before anything has read it.
  return hidden.replace(/(\b(?:mysql|mariadb|postgres(?:ql)?):\/\/[^\s:/@]*:)[^\s"']+@/g, '$1*****@');
}

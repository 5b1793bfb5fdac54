/**
 * The zone that Java finds for a name, or its minutes east of Greenwich for one such as `GMT+8`. Java takes a name
 * that it doesn't know, such as `UTC+8` or `asia/shanghai`, for UTC.
 */
export function javaZone(name: string): string | number {
  const [, sign, hours, minutes = '0'] = /^GMT([-+])(\d\d?)(?::?([0-5]\d))?$/.exec(name) ?? [];
  if (Number(hours) < 24) return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  try {
    const known = new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone;
    const isSpelledRight =
      /^[A-Z][^/]*(?:\/[A-Z][^/]*)*$/.test(name) && (known === name || known.toLowerCase() !== name.toLowerCase());
    return isSpelledRight ? name : 'UTC';
  } catch {
    return 'UTC';
  }
}

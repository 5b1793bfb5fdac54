/** How a result is written to a file, and read from it. */
export interface Codec<T> {
  /** Undefined for a result that can't be written. */
  encode(value: T): string | undefined;
  decode(json: string): T;
}

/** Whether JSON gives this data back as it is, apart from the keys whose values are undefined. */
export function isJson(data: unknown): boolean {
  if (typeof data !== 'object') {
    if (typeof data === 'number') return Number.isFinite(data) && !Object.is(data, -0);
    return typeof data === 'string' || typeof data === 'boolean';
  }
  if (data === null) return true;
  if (Array.isArray(data)) return data.every(isJson);
  if (Object.getPrototypeOf(data) !== Object.prototype) return false;
  for (const key in data) {
    const value: unknown = data[key as keyof typeof data];
    if (value !== undefined && !isJson(value)) return false;
  }
  return true;
}

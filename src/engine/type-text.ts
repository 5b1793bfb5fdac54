/** The fields or arguments between the brackets of a type. A comma in quotes or in inner brackets stays. */
export function splitAtCommas(text: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const token of text.match(/"[^"]*"|`[^`]*`|'[^']*'|./gs) ?? []) {
    if (token === '(' || token === '<') depth += 1;
    if (token === ')' || token === '>') depth -= 1;
    if (token === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

import type { Edit } from './edits.ts';
import { tokensOf, type Token } from './tokens.ts';

/**
 * DuckDB gives no parse tree for `PIVOT t ON year`, whose values it would look up in the data. These edits make it
 * `PIVOT t ON year IN some_enum`, which says as much and has one.
 */
export function closePivots(sql: string): Edit[] {
  if (!/pivot/i.test(sql)) return [];
  const tokens = tokensOf(sql);
  return tokens.flatMap(({ text }, at) =>
    /^pivot(?:_wider)?$/.test(text) ? closeOne(tokens.slice(at + 1), sql.length) : [],
  );
}

function closeOne(tokens: readonly Token[], end: number): Edit[] {
  const edits: Edit[] = [];
  let [depth, isOpen, inKeys] = [0, false, false];
  for (const { text, offset } of [...tokens, { text: ')', offset: end }]) {
    const isLast = /^(?:\)|using|group|order|limit)$/.test(text);
    if (depth === 0) {
      if (isOpen && (isLast || text === ',')) edits.push({ offset, length: 0, text: '\n in _wh_values ' });
      if (isLast) break;
      inKeys ||= text === 'on';
      if (inKeys && (text === 'on' || text === ',')) isOpen = true;
      if (text === 'in') isOpen = false;
    }
    depth += Number(text === '(') - Number(text === ')');
  }
  return edits;
}

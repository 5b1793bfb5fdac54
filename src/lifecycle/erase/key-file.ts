import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import { kindOfFile } from '../../engine/file-kind.ts';
import { holdsText, readText, splitLines, UndecodableText } from '../../engine/text-file.ts';

/** The keys in a file that has one on each line, as an editor or a spreadsheet saves it. Errors quote none of them. */
export async function readKeys(path: string, signal: AbortSignal): Promise<string[]> {
  const refuse = (message: string, line?: number): never => {
    const hint = 'Save it as UTF-8 text with one key on each line.';
    throw new WhError({ code: 'bad-key-file', message, hint, location: { file: path, line } });
  };
  let lines: string[] = [];
  try {
    if (!holdsText(kindOfFile(path))) refuse('This is no text file.');
    for await (const batch of splitLines(readText(path, 'utf-8', signal))) lines = lines.concat(batch);
  } catch (error) {
    if (error instanceof WhError) throw error;
    refuse(error instanceof UndecodableText ? "This file isn't UTF-8." : `Can't read it: ${messageOf(error)}`);
  }
  return lines.flatMap((line, index) => {
    const text = line.replace(/[\s,;]+$/, '').trim();
    const quoted = /^"((?:[^"]|"")*)"$/.exec(text)?.[1];
    if (quoted === undefined && /[,;\t\0]/.test(text))
      refuse('This line has more than one field. If it is one key, put it in double quotes.', index + 1);
    if (/^\d(?:\.\d+)?E\+\d+$/.test(text)) refuse('A spreadsheet has rounded this key.', index + 1);
    return (quoted?.replaceAll('""', '"').trim() ?? text) || [];
  });
}

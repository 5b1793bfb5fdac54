import { createRequire } from 'node:module';
import type * as xmldom from '@xmldom/xmldom';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import { refuse } from '../refusal.ts';

interface Xpath {
  parse(path: string): {
    evaluate(options: object): {
      stringValue(): string;
      numberValue(): number;
      booleanValue(): boolean;
      nodeset(): { toArray(): { nodeValue: string | null }[] };
    };
  };
}

/** Few scripts read XML, and a row can't wait for an import, so the libraries are required on first use. */
const load = (name: string): unknown => createRequire(import.meta.url)(name);
let libraries: { readonly dom: typeof xmldom; readonly xpath: Xpath } | undefined;

/** `form` is `string`, `number`, `boolean`, or `nodes` for a JSON array of their values. Hive ignores namespaces. */
export function evaluateXpath(xml: string, path: string, form: string): string | null {
  if (xml === '' || path === '') return form === 'nodes' ? '[]' : null;
  const { dom, xpath } = (libraries ??= {
    dom: load('@xmldom/xmldom') as typeof xmldom,
    xpath: load('xpath') as Xpath,
  });
  try {
    const node = new dom.DOMParser({ onError: dom.onWarningStopParsing }).parseFromString(xml, 'text/xml');
    const found = xpath.parse(path).evaluate({ node, allowAnyNamespaceForNoPrefix: true });
    if (form === 'nodes')
      return JSON.stringify(
        found
          .nodeset()
          .toArray()
          .flatMap(({ nodeValue }) => nodeValue ?? []),
      );
    return String(
      form === 'string' ? found.stringValue() : form === 'number' ? found.numberValue() : found.booleanValue(),
    );
  } catch (error) {
    return refuse(`The XPath ${path} can't be applied: ${messageOf(error)}`);
  }
}

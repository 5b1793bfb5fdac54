import { fault } from '../fault.ts';
import { checkItems } from '../limits.ts';
import { Range } from '../values/collections.ts';
import { Signal } from '../values/control.ts';
import { updateDict } from '../values/dict.ts';
import { hostFunction, HostObject } from '../values/functions.ts';
import { repr } from '../values/repr.ts';
import { TemplateObject, type Dict, type Value } from '../values/value.ts';
import { dictFromKeys } from './collection-methods.ts';
import { capitalize } from './string-methods.ts';

/** The one kind of object whose attributes `set` can change, and so carry a value out of a loop. */
export class Namespace extends TemplateObject {
  readonly typeName = 'namespace';

  constructor(readonly attributes: Dict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }

  override repr(): string {
    return `<Namespace ${repr(this.attributes)}>`;
  }
}

function range(first: number, second: number | undefined, step = 1): Range {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  return new Range(BigInt(start), BigInt(stop), BigInt(step));
}

function cycler(items: readonly Value[]): Value {
  if (items.length === 0) throw fault('cycler() needs at least one item.');
  let position = 0;
  return new HostObject('cycler', {
    get current() {
      return items[position % items.length];
    },
    next: hostFunction('next', [], () => items[position++ % items.length] ?? null),
    reset: hostFunction('reset', [], () => {
      position = 0;
      return null;
    }),
  });
}

function joiner(separator: Value = ', '): Value {
  let calls = 0;
  return hostFunction('joiner', [], () => (calls++ === 0 ? '' : separator));
}

const FILLER = 'lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor'.split(' ');

/** Jinja's is random. This is the same on every run, so that it never makes a model look changed. */
function lipsum(paragraphs = 5, html = true, least = 20, most = 100): string {
  const length = Math.floor((least + most) / 2);
  checkItems(paragraphs * length);
  const text = `${capitalize(Array.from({ length }, (_, index) => FILLER[index % FILLER.length]).join(' '))}.`;
  return Array.from({ length: paragraphs }, () => (html ? `<p>${text}</p>` : text)).join(html ? '\n' : '\n\n');
}

const ENTRIES = ['*sources', '**kwargs'] as const;

export const jinjaGlobals: ReadonlyMap<string, Value> = new Map(
  Object.entries({
    range: hostFunction('range', ['start: int', 'stop?: int', 'step?: int'], range),
    dict: hostFunction('dict', ENTRIES, ([source], kwargs) => updateDict(new Map(), source, kwargs), {
      fromkeys: hostFunction('fromkeys', ['keys: list', 'value?'], dictFromKeys),
    }),
    namespace: hostFunction(
      'namespace',
      ENTRIES,
      ([source], kwargs) => new Namespace(updateDict(new Map(), source, kwargs)),
    ),
    cycler: hostFunction('cycler', ['*items'], cycler),
    joiner: hostFunction('joiner', ['sep?'], joiner),
    lipsum: hostFunction('lipsum', ['n?: int', 'html?: bool', 'min?: int', 'max?: int'], lipsum),
    return: hostFunction('return', ['data'], (value) => {
      throw new Signal(value);
    }),
  }),
);

import { fault } from '../fault.ts';
import type { MaybeAsync } from '../maybe-async.ts';
import type { Site } from '../site.ts';
import { refuseUndefined } from '../values/undefined.ts';
import {
  NO_KEYWORDS,
  TemplateObject,
  typeName,
  type Call,
  type Globals,
  type Keywords,
  type Value,
} from '../values/value.ts';
import type { FrameEntry } from './frame.ts';

export class FunctionCall implements Call {
  readonly caller: Value | undefined;
  readonly kwargs: Keywords;

  constructor(
    readonly entry: FrameEntry,
    readonly args: readonly Value[],
    keywords: Keywords,
  ) {
    this.caller = keywords.get('caller');
    this.kwargs = this.caller === undefined ? keywords : new Map([...keywords].filter(([name]) => name !== 'caller'));
  }

  get site(): Site | undefined {
    return this.entry.site;
  }

  get origin(): Site | undefined {
    let { site } = this;
    for (let frame = this.entry.frame; frame; frame = frame.entry.frame) site = frame.entry.site ?? site;
    return site;
  }

  get isOutermost(): boolean {
    return this.entry.frame?.depth === 0;
  }

  invoke(callee: Value, args: readonly Value[] = [], kwargs: Keywords = NO_KEYWORDS): MaybeAsync<Value> {
    return invoke(this.entry, callee, args, kwargs);
  }

  render(text: string, globals: Globals): MaybeAsync<string> {
    return this.entry.renderText(text, globals, this.entry);
  }
}

export function invoke(entry: FrameEntry, callee: Value, args: readonly Value[], kwargs: Keywords): MaybeAsync<Value> {
  if (!(callee instanceof TemplateObject) || !callee.call) {
    refuseUndefined(callee);
    throw fault(`A value of type ${typeName(callee)} can't be called.`, 'Leave out the brackets after it.');
  }
  const result = callee.call(new FunctionCall(entry, args, kwargs));
  return result instanceof Promise ? entry.run.wait(result, callee.repr().replace(/^<\w+ (.+)>$/, '$1()')) : result;
}

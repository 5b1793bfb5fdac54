import { fault, TemplateObject, type Call, type Value } from '../../template/index.ts';
import { isStrict } from '../setup.ts';
import { noteCallOfDbtMacro, type RenderScope } from './scope.ts';

/** A function such as `is_first_day`. Without its brackets it would always count as true. */
export class Question extends TemplateObject {
  readonly typeName = 'function';

  constructor(
    private readonly name: string,
    private readonly scope: RenderScope,
    private readonly answer: boolean,
  ) {
    super();
  }

  override call(call: Call): Value {
    if (call.args.length + call.kwargs.size > 0) throw fault(`${this.name}() takes no arguments.`);
    if (this.name === 'is_incremental') noteCallOfDbtMacro(this.scope, this.name, call);
    return this.answer;
  }

  override truthy(): boolean {
    if (!isStrict(this.scope.setup, this.scope.phase.packageName)) return true;
    throw fault(`${this.name} is a function, and is always true without its brackets.`, `Write ${this.name}().`);
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}

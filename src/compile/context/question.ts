import { fault, TemplateObject, type Call, type Value } from '../../template/index.ts';
import { isStrict } from '../setup.ts';
import type { Scope } from './scope.ts';

/** A function such as `is_first_day`. Without its brackets it would always count as true. */
export class Question extends TemplateObject {
  readonly typeName = 'function';

  constructor(
    private readonly name: string,
    private readonly scope: Scope,
    private readonly answer: boolean,
  ) {
    super();
  }

  override call({ args, kwargs }: Call): Value {
    if (args.length + kwargs.size > 0) throw fault(`${this.name}() takes no arguments.`);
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

import { HostObject } from '../values/functions.ts';
import { itertoolsModule } from './itertools.ts';
import { reModule } from './re.ts';
import { datetimeModule, pytzModule } from './time-modules.ts';

/** The parts of Python's library that dbt gives to templates as `modules`. */
export const pythonModules = new HostObject('modules', {
  datetime: datetimeModule,
  pytz: pytzModule,
  re: reModule,
  itertools: itertoolsModule,
});

import { arrayOf, BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, SMALLINT, STRING, type HiveType } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { textValue } from '../values/value.ts';
import { inRuntime, text, typed, type Functions, type HiveFunction } from './define.ts';

function xpath(form: string, found: HiveType, type = found): HiveFunction {
  return typed([text, text], (_, xml, path) => convert(inRuntime('xpath', [xml, path, textValue(form)], found), type));
}

export const XML_FUNCTIONS: Functions = {
  xpath: xpath('nodes', arrayOf(STRING)),
  xpath_boolean: xpath('boolean', BOOLEAN),
  xpath_double: xpath('number', DOUBLE),
  xpath_float: xpath('number', DOUBLE, FLOAT),
  xpath_int: xpath('number', DOUBLE, INT),
  xpath_long: xpath('number', DOUBLE, BIGINT),
  xpath_number: xpath('number', DOUBLE),
  xpath_short: xpath('number', DOUBLE, SMALLINT),
  xpath_string: xpath('string', STRING),
};

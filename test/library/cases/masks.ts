import { createHash } from 'node:crypto';
import { type MacroCase, mapping } from './case.ts';

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

export const maskCases: readonly MacroCase[] = [
  mapping('mask_name keeps the first character', `{{ mask_name('x') }}`, [
    ['欧阳知夏', '欧*'],
    ['𠮷田', '𠮷*'],
    ['Ann', 'A*'],
    ['', '*'],
    [null, null],
  ]),
  mapping('mask_phone keeps three digits of a valid number', `{{ mask_phone('x') }}`, [
    ['13800001234', '138*'],
    ['19900001234', '199*'],
    ['15400001234', null],
    ['12000001234', null],
    ['1380000123', null],
    ['138000012345', null],
    [' 13800001234', null],
    ['13800001234\n', null],
    ['', null],
    [null, null],
  ]),
  mapping('mask_phone reads a number', `{{ mask_phone('x') }}`, [[13_800_001_234, '138*']]),
  mapping(
    'mask_phone takes another pattern',
    String.raw`{{ mask_phone('x', pattern='\\+44\\d{10}|0\\d{10}', keep=4) }}`,
    [
      ['+447700900123', '+447*'],
      ['07700900123', '0770*'],
      ['+4477009001234', null],
      ['13800001234', null],
    ],
  ),
  mapping('mask_email keeps the domain of a valid address', `{{ mask_email('x') }}`, [
    ['vip-7_a@mail.example.com', '*@mail.example.com'],
    ['a@@example.com', null],
    ['a@example', null],
    ['a@exampleXcom', null],
    ['a.b@example.com', null],
    ['', null],
    [null, null],
  ]),
  mapping('mask_email takes another pattern', `{{ mask_email('x', pattern='[^@ ]+@[^@ ]+') }}`, [
    ['a.b+c@example.com', '*@example.com'],
  ]),
  mapping('mask_middle never shows a whole value', `{{ mask_middle('x') }}, {{ mask_middle('x', 0, 4) }}`, [
    ['6222020012', '6********2', '******0012'],
    ['欧阳知夏', '欧**夏', '****'],
    ['ab', '**', '**'],
    ['', '', ''],
    [null, null, null],
  ]),
  mapping('mask_id_card hides the date of birth', `{{ mask_id_card('x') }}`, [
    ['00000019900101001X', '000000*********01X'],
    ['000000900101001', '000000******001'],
    ['0000001990010100', null],
    [null, null],
  ]),
  mapping('mask_hash is SHA-256 of the salt and the value', String.raw`{{ mask_hash('x', "it's\\") }}`, [
    ['欧阳', sha256("it's\\欧阳")],
    ['', sha256("it's\\")],
    [null, null],
  ]),
  mapping('mask_hash joins a number to its text', `{{ mask_hash('x', 'pepper') }}`, [[42, sha256('pepper42')]]),
];

import { dependOn, UNSTORABLE } from '../../cache/index.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { fault } from '../fault.ts';
import { Methods } from '../values/functions.ts';
import { repr } from '../values/repr.ts';
import { refuseUndefined } from '../values/undefined.ts';
import { TemplateObject, typeName, type Value } from '../values/value.ts';
import { DAY, offsetText, parseOffset, SECOND } from './clock.ts';

/** Filled in by datetime.ts, because these take and give datetimes. */
export const zoneMethods = new Methods<Zone>();

/** Long before any zone had rules. */
const YEAR_1700 = -98_615n * DAY;

/**
 * A time zone at one offset from UTC. As in pytz, a datetime keeps its offset through arithmetic,
 * and a zone that no datetime was converted to is at its local mean time.
 */
export class Zone extends TemplateObject {
  readonly typeName = 'tzinfo';
  static readonly UTC = new Zone('UTC', 0);

  private constructor(
    private readonly name: string,
    /** In seconds east of UTC. */
    readonly offset: number,
    /** For a zone whose offset changes: the moment that `offset` is for. */
    private readonly moment?: bigint,
  ) {
    super();
  }

  static fixed(offset: number, name?: string): Zone {
    if (Math.abs(offset) >= 86_400) throw fault('An offset from UTC must be less than 24 hours.');
    return offset === 0 && name === undefined ? Zone.UTC : new Zone(name ?? `UTC${offsetText(offset)}`, offset);
  }

  static named(name: string): Zone {
    if (name.toUpperCase() === 'UTC') return Zone.UTC;
    try {
      return new Zone(name, 0, 0n).at(YEAR_1700);
    } catch {
      throw fault(`There is no time zone named ${repr(name)}.`, didYouMean(name, Intl.supportedValuesOf('timeZone')));
    }
  }

  /** The machine's, which Python uses for a datetime that has no zone. */
  static local(): Zone {
    dependOn(UNSTORABLE);
    return Zone.named(new Intl.DateTimeFormat().resolvedOptions().timeZone);
  }

  /** An optional argument. */
  static from(value: Value | undefined): Zone | undefined {
    if (value === undefined || value === null || value instanceof Zone) return value ?? undefined;
    refuseUndefined(value);
    throw fault(`Expected a time zone, but got ${typeName(value)}.`, "Write modules.pytz.timezone('Asia/Shanghai').");
  }

  get abbreviation(): string {
    const { name, moment } = this;
    if (moment === undefined) return name;
    if (moment === YEAR_1700) return 'LMT';
    // Each locale knows the letters of only its own part of the world.
    const names = ['en-US', 'en-GB', 'en-IN', 'en-AU'].map((locale) => zoneText(name, moment, 'short', locale));
    return names.find((text) => /^[A-Z]+$/.test(text)) ?? offsetText(this.offset, '').replace(/00$/, '');
  }

  /** The zone as it is at a moment. */
  at(moment: bigint): Zone {
    if (this.moment === undefined) return this;
    const offset = parseOffset(zoneText(this.name, moment, 'longOffset').slice('GMT'.length).replace('−', '-'));
    // pytz has whole minutes. Adding 0 makes 0 of -0.
    return new Zone(this.name, Math.round(offset / 60) * 60 + 0, moment);
  }

  /** The zone as it is when its clocks show `wall`. `summer` settles an hour that is repeated or skipped. */
  showing(wall: bigint, summer = false): Zone {
    const around = [this.at(wall - DAY), this.at(wall + DAY)].sort((a, b) => (a.offset - b.offset) * (summer ? -1 : 1));
    return around.find(({ offset }) => this.at(wall - BigInt(offset) * SECOND).offset === offset) ?? around[0] ?? this;
  }

  override attribute(name: string): Value | undefined {
    return name === 'zone' ? this.name : zoneMethods.bind(this, name);
  }

  override equals(other: Value): boolean {
    return other instanceof Zone && other.name === this.name && other.offset === this.offset;
  }

  override str(): string {
    return this.name;
  }

  override repr(): string {
    return `<${this.name}>`;
  }
}

const formats = new Map<string, Intl.DateTimeFormat>();

function zoneText(timeZone: string, moment: bigint, timeZoneName: 'short' | 'longOffset', locale = 'en-US'): string {
  const key = `${timeZone} ${timeZoneName} ${locale}`;
  let format = formats.get(key);
  if (!format) formats.set(key, (format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName })));
  return format.formatToParts(Number(moment / 1000n)).find(({ type }) => type === 'timeZoneName')?.value ?? '';
}

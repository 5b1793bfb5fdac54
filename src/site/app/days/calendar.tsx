import type { VNode } from 'preact';
import { addDays, daysFromTo } from '../../../calendar/day.ts';
import type { DaySpan, SiteNode } from '../../data.ts';
import { StateLegend } from '../badges.tsx';
import { monthName } from '../format.ts';
import { IconButton } from '../icon.tsx';
import { Section } from '../section.tsx';
import { useKept } from '../visit.ts';
import { Causes, causesOf } from './causes.tsx';
import { DayCell } from './day-cell.tsx';

const MONTHS_SHOWN = 4;
const CAUSES_AT_ONCE = 10;
const WEEKDAYS = ['Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa', 'Su'];

export function Calendar({ node }: { node: SiteNode }): VNode {
  const [spans, causes] = [node.days, causesOf([node])];
  const [first = '', last = ''] = [spans[0]?.from, spans.at(-1)?.to];
  const months = daysFromTo(`${first.slice(0, 8)}01`, last).filter((day) => day.endsWith('-01'));
  const [back, setBack] = useKept('months back', 0);
  const end = months.length - back;
  const tools = (
    <>
      <StateLegend spans={spans} />
      {months.length > MONTHS_SHOWN && (
        <>
          <IconButton
            icon="left"
            label="Earlier"
            disabled={end <= MONTHS_SHOWN}
            onClick={() => setBack(back + MONTHS_SHOWN)}
          />
          <IconButton icon="right" label="Later" disabled={back === 0} onClick={() => setBack(back - MONTHS_SHOWN)} />
        </>
      )}
    </>
  );
  return (
    <Section title="Days" note={first === last ? first : `${first} to ${last}`} tools={tools}>
      <div class="months">
        {months.slice(Math.max(0, end - MONTHS_SHOWN), end).map((month) => (
          <Month key={month} start={month} spans={spans} />
        ))}
      </div>
      {causes.length > 0 && <Causes causes={causes} atFirst={CAUSES_AT_ONCE} />}
    </Section>
  );
}

function Month({ start, spans }: { start: string; spans: readonly DaySpan[] }): VNode {
  const days = daysFromTo(start, addDays(start, 30)).filter((day) => day.startsWith(start.slice(0, 8)));
  const blanks = (new Date(start).getUTCDay() + 6) % 7;
  return (
    <div class="month">
      <h3>{monthName(start)}</h3>
      {WEEKDAYS.map((name) => (
        <small key={name}>{name}</small>
      ))}
      {blanks > 0 && <span style={{ gridColumn: `span ${blanks}` }} />}
      {days.map((day, index) => (
        <DayCell key={day} day={day} spans={spans} text={index + 1} />
      ))}
    </div>
  );
}

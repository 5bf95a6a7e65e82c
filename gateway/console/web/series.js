// Finds the lines of a time chart in a result.
import {isNumeric} from './grid.js';

export const mostLines = 12;

const isTime = type => /^(date|timestamp(\(\d\))? with(out)? time zone)$/.test(type);
const timeSpelling = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(\.\d+)?)?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?$/;

// secondsOf takes a time without a zone as UTC. It gives NaN for NULL, infinity and years outside 1 to 9999.
export function secondsOf(text) {
  const match = timeSpelling.exec(text);
  if (!match) return NaN;
  const [, day, time = '00:00:00', fraction = 0, sign, hours = 0, minutes = 0, seconds = 0] = match;
  const offset = (hours * 3600 + minutes * 60 + Number(seconds)) * (sign === '-' ? -1 : 1);
  return Date.parse(`${day}T${time}Z`) / 1000 + Number(fraction) - offset;
}

export const numberOf = text => text !== null && Number.isFinite(Number(text)) ? Number(text) : null;

export const isUnbounded = text => /^(NaN|-?Infinity)$/.test(text);

export const chartable = ({columns, rows}) => rows.length > 0 && columns.some(c => isTime(c.type)) && columns.some(c => isNumeric(c.type));

// linesOf takes the first time column as x. Each numeric column gives a line for each value of the remaining columns.
// It counts what it cannot draw: rows with no usable time, rows whose line already has a point at that time, and NaNs and infinities.
export function linesOf({columns, rows}) {
  const positions = columns.map((_, i) => i);
  const time = positions.find(i => isTime(columns[i].type));
  const numbers = positions.filter(i => isNumeric(columns[i].type));
  const keys = positions.filter(i => !isTime(columns[i].type) && !numbers.includes(i));
  const timed = rows.map(row => ({at: secondsOf(row[time]), row})).filter(({at}) => !Number.isNaN(at));
  const groups = [...Map.groupBy(timed, ({row}) => JSON.stringify(keys.map(i => row[i]))).values()];
  let repeated = 0;
  const lines = groups.flatMap(group => {
    const byTime = new Map(group.map(({at, row}) => [at, row]));
    repeated += group.length - byTime.size;
    const times = [...byTime.keys()].sort((a, b) => a - b);
    const names = keys.map(i => group[0].row[i] ?? 'NULL');
    return numbers.map(i => ({
      label: (numbers.length > 1 || !keys.length ? [...names, columns[i].name] : names).join(' · '),
      times,
      values: times.map(at => numberOf(byTime.get(at)[i])),
    }));
  });
  // In this order a line keeps its colour from one run to the next.
  if (keys.length) lines.sort((a, b) => a.label.localeCompare(b.label));
  const unbounded = timed.flatMap(({row}) => numbers.filter(i => isUnbounded(row[i]))).length;
  return {lines: lines.slice(0, mostLines), allLines: lines.length, untimed: rows.length - timed.length, repeated, unbounded};
}

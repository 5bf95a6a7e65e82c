// The readings of one node of the namespace: a chart for each of its series, bucketed by the network.
import {quoteText} from './api.js';
import {timeChart} from './chart.js';
import {card, el, empty} from './dom.js';
import {counted, duration, sum} from './format.js';
import {cutNote, field, grid, value} from './grid.js';
import {message} from './messages.js';
import {link} from './route.js';
import {isUnbounded, mostLines, numberOf, secondsOf} from './series.js';

const minute = 60, hour = 3600, day = 86400;
export const ranges = new Map([['15 min', 15 * minute], ['1 h', hour], ['6 h', 6 * hour], ['24 h', day], ['7 d', 7 * day], ['30 d', 30 * day], ['All', Infinity]]);

const mostBuckets = 400;
const widths = [1, 5, 10, 30, minute, 5 * minute, 10 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day];
const widthFor = span => widths.find(width => span / width <= mostBuckets) ?? Math.ceil(span / mostBuckets / day) * day;

async function spanOf(reader, path, range) {
  if (range !== Infinity) {
    // The node's clock decides, as the browser's may be wrong.
    const {records: [{now}]} = await reader.read('select now()');
    return [secondsOf(now) - range, secondsOf(now)];
  }
  const {records: [{first, last}]} = await reader.read(`select min(timestamp) as first, max(timestamp) as last from uns($1)
    where timestamp >= '0001-01-02' and timestamp < '9999-12-31'`, [path]);
  return first ? [Math.floor(secondsOf(first)), secondsOf(last) + 1] : [0, 0];
}

function bucketChart(label, buckets, {width, range, height}, signal) {
  const times = buckets.map(b => secondsOf(b.bucket));
  const line = (name, faint) => ({label: name, faint, times, values: buckets.map(b => numberOf(b[name]))});
  const unbounded = buckets.filter(b => isUnbounded(b.mean)).length;
  return [
    unbounded > 0 && message('warn', {message: `Left out: ${counted(unbounded, 'bucket')} with a reading of NaN or infinity.`}),
    timeChart({label, lines: [line('min', true), line('max', true), line('mean')], band: [1, 0], range, height}, signal),
    el('p.caption', `${counted(sum(buckets.map(b => b.count)), 'reading')} in buckets of ${duration(width)}`),
  ];
}

async function textReadings(reader, path, series, [from, to]) {
  const {records} = await reader.read(`select timestamp, text_value from uns($1) where path = $2 and text_value is not null
    and timestamp between to_timestamp($3) and to_timestamp($4) order by timestamp desc limit 100`, [path, series, from, to]);
  return records.length > 0 && grid('Latest readings', [field('Time', 'timestamp'), field('Latest readings, up to 100', 'text_value', {wraps: true})], records);
}

export async function readingsView(reader, path, range) {
  const [span, {records: latest}] = await Promise.all([
    spanOf(reader, path, range),
    reader.read(`select distinct on (path) path, timestamp, value, text_value from uns($1)
      where timestamp is not null order by path, timestamp desc`, [path]),
  ]);
  if (!latest.length) return !reader.notices.length && empty('No readings yet', 'This node is tied to a table, but no row of it has a reading with a time.');
  const width = widthFor(span[1] - span[0]);
  // Buckets count from 1970, so that the axis begins where the first does.
  const axis = [Math.floor(span[0] / width) * width, span[1]];
  const shown = latest.slice(0, mostLines);
  const query = `select path, time_bucket($2::interval, timestamp, to_timestamp(0)) as bucket, avg(value) as mean, min(value), max(value), count(value)
    from uns($1) where timestamp between to_timestamp($3) and to_timestamp($4) and path <= $5 group by 1, 2 order by 1, 2`;
  const buckets = await reader.read(query, [path, `${width} seconds`, ...span, shown.at(-1).path]);
  const bySeries = Map.groupBy(buckets.records, record => record.path);
  const cards = shown.map(async last => {
    const name = last.path.split('/').at(-1), records = bySeries.get(last.path);
    const body = records?.some(record => record.count !== '0')
      ? bucketChart(name, records, {width, range: axis, height: shown.length > 1 ? 170 : 340}, reader.signal)
      : await textReadings(reader, path, last.path, span) || empty('No readings in this range', 'Choose a longer one, or All.');
    return card(name, el('span.latest', el('strong', [value(last.value ?? last.text_value)]), el('span.muted', ` at ${last.timestamp}`)), body);
  });
  const left = latest.length > shown.length && message('warn', {message: `Only ${shown.length} of this node's ${latest.length} series are drawn.`});
  return [left, cutNote(buckets), await Promise.all(cards)];
}

export const readingsLink = path => link('sql', {text: `select time_bucket('10 minutes', timestamp) as time, path, avg(value)
from uns(${quoteText(path)})
where timestamp > now() - interval '1 day'
group by 1, 2 order by 1, 2`});

// Every node's recent warnings and errors, and the rows that were refused.
import {badge, button, card, el, empty, heading} from '../dom.js';
import {count} from '../format.js';
import {cutNote, field, figure, grid, value} from '../grid.js';
import {Region} from '../messages.js';

const mostShown = 1000;
const time = {title: 'Time (UTC)', cell: record => el('time', {title: record.time}, record.time.slice(0, 'yyyy-mm-dd hh:mm:ss'.length))};

async function latest(reader, view, label, columns) {
  const result = await reader.read(`select * from ${view} order by time desc, id desc limit ${mostShown + 1}`);
  if (!result.records.length) return cutNote(result);
  const more = result.records.length > mostShown && el('p.caption', `These are the latest ${count(mostShown)}. The view ${view} has more.`);
  return [cutNote(result), grid(label, columns, result.records.slice(0, mostShown)), more];
}

const logged = async reader => await latest(reader, 'tributary.errors', 'Warnings and errors', [
  time, field('Node', 'node'),
  {title: 'Level', cell: entry => badge(/^warn/i.test(entry.type) ? 'warn' : 'bad', entry.type.toLowerCase())},
  field('Message', 'text', {wraps: true}), figure('Times', 'count', count),
]) ?? empty('No warnings or errors', 'Each node keeps its latest, until it restarts.');

const rejected = async reader => await latest(reader, 'tributary.rejected_rows', 'Rejected rows', [
  time, field('Node', 'node'),
  {title: 'Table', cell: row => [row.database, row.table_name].filter(Boolean).join('.')},
  {title: 'Sender', cell: row => [row.user_name, el('span.muted', ` by ${row.door}`)]},
  {title: 'Reason', wraps: true, cell: row => [value(row.error), row.detail && el('div.muted', value(row.detail))]},
  {title: 'Record', wraps: true, cell: row => el('code', [value(row.record ?? row.record_bytes)])},
]) ?? empty('No rejected rows', 'A row that arrives and cannot be stored is kept here with the reason. Administrators see all, and other users their own.');

export default function errors(_, signal) {
  const log = new Region(signal), rows = new Region(signal);
  const refresh = () => {
    log.load(logged);
    rows.load(rejected);
  };
  refresh();
  return [heading('Errors', button('Refresh', refresh)), card('Warnings and errors', [], log.element), card('Rejected rows', [], rows.element)];
}

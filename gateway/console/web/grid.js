// Tables of values. A value is shown as the text that the node sent, so no digit is lost.
import {button, el, fill} from './dom.js';
import {count, counted} from './format.js';

const rowsAtOnce = 200;
const foldedLength = 240;

export const isNumeric = type => /^(smallint|integer|bigint|real|double precision|numeric(\(.*\))?)$/.test(type);

export function value(text) {
  if (text === null) return el('span.null', 'NULL');
  if (text.length <= foldedLength) return text;
  const whole = el('div');
  return el('details.long', {ontoggle: () => fill(whole, text)}, el('summary', el('span', `${text.slice(0, foldedLength / 3)}…`)), whole);
}

// grid takes columns of {title, cell: row => content, numeric, wraps, tip}.
export function grid(label, columns, rows) {
  const body = el('tbody');
  const footer = el('div.more');
  const classes = columns.map(column => column.numeric ? '.number' : column.wraps ? '.wraps' : '');
  const status = el('span.muted');
  function showMore() {
    const next = rows.slice(body.rows.length, body.rows.length + rowsAtOnce);
    body.append(...next.map(row => el('tr', columns.map((column, i) => el(`td${classes[i]}`, [column.cell(row)])))));
    fill(status, `${count(body.rows.length)} of ${counted(rows.length, 'row')} shown`);
    footer.hidden = body.rows.length === rows.length;
  }
  fill(footer, button('Show more', showMore), status);
  showMore();
  const head = el('thead', el('tr', columns.map((column, i) => el(`th${classes[i]}`, {scope: 'col', title: column.tip}, column.title))));
  return [el('div.scroll', {tabindex: 0, role: 'region', 'aria-label': label}, el('table', head, body)), footer];
}

// field is a column that shows one field of a record.
export const field = (title, name, more) => ({title, cell: record => record[name] === null ? el('span.muted', '–') : value(record[name]), ...more});

// figure is a column that spells a numeric field.
export const figure = (title, name, spell) =>
  ({title, numeric: true, cell: record => record[name] === null ? el('span.muted', 'unknown') : spell(record[name])});

export function cutNote({cut, rows}) {
  const reason = cut === 'rows' ? 'the most that the console takes' : 'as the answer was too large for the console';
  return cut && el('div.message.warn', {role: 'status'}, el('p', el('strong', `The result is cut after ${counted(rows.length, 'row')}`), `, ${reason}.`));
}

export function resultGrid({columns, rows}) {
  const shown = columns.map(({name, type}, i) => ({title: name, tip: type, numeric: isNumeric(type), cell: row => value(row[i])}));
  return el('div.values', grid('Result', shown, rows));
}

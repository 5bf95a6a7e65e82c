// One statement's result: a table, a time chart or a plan.
import {timeChart} from './chart.js';
import {card, choices, el, fill} from './dom.js';
import {count, counted} from './format.js';
import {cutNote, resultGrid} from './grid.js';
import {message} from './messages.js';
import {planView} from './plan.js';
import {chartable, linesOf} from './series.js';

// preferred lasts from one run to the next.
let preferred = 'Table';

function chartView(result, signal) {
  const {lines, allLines, untimed, repeated, unbounded} = linesOf(result);
  const omissions = [
    allLines > lines.length && `Only ${lines.length} of ${count(allLines)} lines are drawn.`,
    untimed > 0 && `Left out: ${counted(untimed, 'row')} with no time that can be drawn.`,
    unbounded > 0 && `Left out: ${counted(unbounded, 'value')} of NaN or infinity.`,
    repeated > 0 && `Left out: ${counted(repeated, 'row')} with the same time as a later one of its line. Aggregate, or select a text column that tells them apart.`,
  ];
  return [omissions.filter(Boolean).map(text => message('warn', {message: text})), lines.length > 0 && timeChart({label: 'Result', lines, height: 340}, signal)];
}

export function resultView(result, signal) {
  if (!result.columns) return [cutNote(result), el('div.message.good', el('p', el('code', result.tag || 'There was no statement to run.')))];
  if (result.tag === 'EXPLAIN') return card('Plan', [], cutNote(result), planView(result));
  const body = el('div');
  const views = {};
  const show = name => fill(body, views[name] ??= name === 'Chart' ? chartView(result, signal) : resultGrid(result));
  show(chartable(result) ? preferred : 'Table');
  const tools = chartable(result) && choices('View', ['Table', 'Chart'], preferred, name => show(preferred = name));
  const title = result.tag.startsWith('SELECT') || !result.tag ? counted(result.rows.length, 'row') : result.tag;
  return card(title, tools, cutNote(result), body);
}

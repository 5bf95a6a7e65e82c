// The result of an EXPLAIN: after ANALYZE what each operator did, and then the plan's text.
import {el} from './dom.js';
import {bytes, count, duration} from './format.js';
import {field, figure, grid} from './grid.js';

function operators(fetches) {
  const reports = Object.entries(fetches).flatMap(([ref, list]) => list.toSorted((a, b) => a.cluster.localeCompare(b.cluster)).map(report => {
    const total = part => (report.reads ?? []).reduce((sum, read) => sum + part(read), 0);
    return {...report, fetch: ref < 0 ? null : String(Number(ref) + 1), seconds: report.elapsed / 1e9,
      read: total(read => read.rows + (read.copied_rows ?? 0)), pruned: total(read => read.pruned)};
  }));
  const measured = (title, name, spell) => {
    const max = Math.max(...reports.map(report => report[name])) || 1;
    return {title, numeric: true, cell: report => [spell(report[name]), el('meter', {value: report[name], max, 'aria-hidden': 'true'})]};
  };
  return reports.length > 0 && grid('Operators', [
    field('Fetch', 'fetch'), field('Cluster', 'cluster'), field('Operator', 'node'),
    {...figure('Rows read', 'read', count), tip: 'What the store gave after its own filters and aggregates, and the rows of columnar copies'},
    figure('Partitions pruned', 'pruned', count), figure('Rows sent', 'rows', count),
    measured('Bytes sent', 'bytes', bytes), measured('Time', 'seconds', duration),
  ], reports);
}

export const planView = ({rows, fetches}) => [
  fetches && operators(fetches),
  el('pre.plan', {tabindex: 0}, rows.map(([line]) => line.startsWith(' ') ? `${line}\n` : el('strong', `${line}\n`))),
];

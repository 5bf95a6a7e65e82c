// Every table, or one with its columns, its rows by cluster and its partitions.
import {quoteName} from '../api.js';
import {badge, card, el, empty, heading} from '../dom.js';
import {bytes, count, counted, sum} from '../format.js';
import {cutNote, field, figure, grid} from '../grid.js';
import {message, region} from '../messages.js';
import {link} from '../route.js';

const listing = `select database, name, array_to_string(clusters, ', ') as clusters, partition_by || ' on ' || partition_column as partitioning, conflict`;

async function allTables(reader) {
  const result = await reader.read(`${listing} from tributary.tables order by database, name`);
  if (!result.records.length) {
    return empty('No tables yet', ['Send data to the node, or make a table on the ', el('a', {href: link('sql')}, 'SQL page'), '.'],
      'create table readings (ts timestamptz, device text, value float8)');
  }
  const name = ({database, name, conflict}) => [el('a', {href: link('tables', {database, table: name})}, name), conflict && badge('bad', 'conflict')];
  const columns = [{title: 'Table', cell: name}, field('Clusters', 'clusters', {wraps: true}), field('Partitions', 'partitioning')];
  return [cutNote(result), [...Map.groupBy(result.records, table => table.database)].map(([database, tables]) =>
    card([el('span.kind', 'Database '), database], el('span.muted', counted(tables.length, 'table')), el('div.even', grid('Tables', columns, tables))))];
}

async function rowsByCluster(reader, database, table) {
  const {records} = await reader.read(`select _cluster as cluster, count(*) as n from public.${quoteName(table)} group by 1 order by 1`, [], database);
  const partial = reader.notices.length > 0;
  if (!records.length) return empty(partial ? 'No rows could be counted' : 'No rows');
  return [grid('Rows', [field('Cluster', 'cluster'), figure('Rows', 'n', count)], records), el('p.caption', `${counted(sum(records.map(r => r.n)), 'row')} ${partial ? 'in these' : 'in all'}`)];
}

async function partitions(reader, database, table) {
  // The view is silent about a table that the user may not read, and this fails with the reason.
  await reader.read(`select from public.${quoteName(table)} where false`, [], database);
  const result = await reader.read('select * from tributary.partitions where database = $1 and table_name = $2 order by starts desc, cluster', [database, table]);
  if (!result.records.length) return !reader.notices.length && empty('No partitions yet', 'One is made when its first row arrives.');
  return [cutNote(result), grid('Partitions', [
    field('From', 'starts'), field('Until', 'ends'), field('Cluster', 'cluster'), field('Name', 'name'),
    {title: 'State', cell: p => badge(p.state === 'active' ? 'good' : 'plain', p.state)}, figure('Rows', 'rows', count), figure('Size', 'bytes', bytes),
  ], result.records), el('p.caption', `${counted(result.records.length, 'partition')}, ${bytes(sum(result.records.map(p => p.bytes)))}`)];
}

async function oneTable(reader, database, name) {
  const {records: [table]} = await reader.read(`${listing}, definition from tributary.tables where database = $1 and name = $2`, [database, name]);
  if (!table) return empty('There is no such table', 'It may have been renamed or dropped.');
  const {records: columns} = await reader.read(`select attname, format_type(atttypid, atttypmod) as type, attnotnull from pg_attribute
    where attrelid = $1::text::regclass and attnum > 0 and not attisdropped order by attnum`, [`public.${quoteName(name)}`], database);
  return [
    table.conflict && message('bad', {message: table.conflict}),
    el('div.pair',
      card('Columns', [], grid('Columns', [field('Name', 'attname'), field('Type', 'type'), {title: 'Nullable', cell: c => c.attnotnull === 't' ? 'no' : 'yes'}], columns)),
      card('Rows', [], region(reader.signal, inner => rowsByCluster(inner, database, name)))),
    card('Definition', [], el('pre.definition', table.definition)),
    card('Partitions', table.partitioning && el('span.muted', table.partitioning), table.partitioning
      ? region(reader.signal, inner => partitions(inner, database, name))
      : empty('This table is not partitioned', 'The partition command splits a table by time, so that queries skip old rows and retention can drop them.')),
  ];
}

export default function tables({database, table}, signal) {
  if (!database || !table) return [heading('Tables'), region(signal, allTables)];
  const title = [el('a', {href: link('tables')}, 'Tables'), el('span.kind', ` / ${database} / `), table];
  const query = link('sql', {database, text: `select * from ${quoteName(table)} limit 100`});
  return [heading(title, el('a.button', {href: query}, 'Open in SQL')), region(signal, reader => oneTable(reader, database, table))];
}

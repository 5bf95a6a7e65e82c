// The namespace's tree, a search of its paths, and the chosen node's readings.
import {button, choices, el, empty, fill, heading} from '../dom.js';
import {Region, region} from '../messages.js';
import {ranges, readingsLink, readingsView} from '../readings.js';
import {link, remember} from '../route.js';
import {Tree} from '../tree.js';

const mostMatches = 100;
const typingPause = 200;

async function matches(reader, words, choose) {
  const {records} = await reader.read(`select path from tributary.uns where strpos(lower(path), lower($1)) > 0 order by path limit ${mostMatches + 1}`, [words]);
  if (!records.length) return empty('No path has that');
  return [el('div.matches', records.slice(0, mostMatches).map(({path}) => button(path, () => choose(path)))),
    records.length > mostMatches && el('p.caption', `These are the first ${mostMatches}. Type more to narrow them.`)];
}

function tie({dbms: database, table_name: table, filter}) {
  return el('p.tie', 'From ', el('a', {href: link('tables', {database, table})}, `${database}.${table}`), filter && [' where ', el('code', filter)]);
}

// nodeView keeps state.range, and the address with it.
async function nodeView(reader, state) {
  const {path} = state;
  if (!path) return empty('Choose a node', 'One with a dot is tied to a table, and has readings to chart.');
  const {records: [node]} = await reader.read('select * from tributary.uns where path = $1', [path]);
  const title = el('h2.path', path);
  if (!node) return [title, empty('There is no such node', 'It may have been moved or dropped.')];
  if (node.table_name === null) {
    return [title, empty('This node is tied to no table', node.leaf === 't' ? 'The command create uns ties it.' : 'Choose one beneath it that has a dot.')];
  }
  const readings = new Region(reader.signal);
  const draw = range => {
    state.range = range;
    remember('namespace', state);
    readings.load(inner => readingsView(inner, path, ranges.get(range)));
  };
  draw(state.range);
  const tools = el('div.tools', choices('Time range', [...ranges.keys()], state.range, draw), el('a.button', {href: readingsLink(path)}, 'Open in SQL'));
  return [el('div.heading', el('div', title, tie(node)), tools), readings.element];
}

function browser(state, signal) {
  const chosen = new Region(signal), found = new Region(signal);
  const choose = path => {
    state.path = path;
    remember('namespace', state);
    chosen.load(reader => nodeView(reader, state));
  };
  const tree = new Tree(signal, choose);
  const list = el('div.list', tree.element);
  let timer;
  const search = el('input', {type: 'search', placeholder: 'Find a path', 'aria-label': 'Find a path', oninput() {
    clearTimeout(timer);
    fill(list, search.value ? found.element : tree.element);
    if (search.value) timer = setTimeout(() => found.load(reader => matches(reader, search.value, choose)), typingPause);
    else tree.reveal(state.path);
  }});
  tree.reveal(state.path);
  chosen.load(reader => nodeView(reader, state));
  return el('div.split', el('aside.card', search, list), chosen.element);
}

export default function namespace({path = '', range}, signal) {
  return [heading('Namespace'), region(signal, async reader => {
    const {records} = await reader.read('select path from tributary.uns limit 1');
    if (records.length) return browser({path, range: ranges.has(range) ? range : '24 h'}, reader.signal);
    return empty('The namespace is empty', 'It is one tree of names over the network\'s data. Tie a path to a table to chart it here.',
      'create uns acme/oslo/line1/temperature where dbms = plant and table = readings');
  })];
}

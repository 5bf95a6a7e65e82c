// The nodes by cluster, with their health and their replicas' lag.
import {badge, button, card, el, empty, figures, heading} from '../dom.js';
import {count, duration} from '../format.js';
import {field, figure, grid, value} from '../grid.js';
import {Region} from '../messages.js';

const refreshSeconds = 10;
const linkTones = {level: 'good', streaming: 'good', snapshot: 'warn'};
const isUp = node => node.alive === 't';
const address = (ip, port) => port === '0' ? el('span.muted', '–') : ip?.includes(':') ? `[${ip}]:${port}` : `${ip}:${port}`;

const nodeGrid = nodes => el('div.nodes', grid('Nodes', [
  {title: 'Node', cell: node => [el('strong', node.name), node.self === 't' && badge('plain', 'this node')]},
  {title: 'State', cell: node => isUp(node) ? badge('good', 'up') : badge('bad', 'down')},
  field('Roles', 'roles'),
  {title: 'PostgreSQL', cell: node => address(node.ip, node.pg_port)},
  {title: 'HTTP', cell: node => address(node.ip, node.rest_port)},
  {title: 'Peer', cell: node => address(node.ip, node.port)},
], nodes));

const linkGrid = links => grid('Replication', [
  {title: 'Replication', cell: link => [link.node, el('span.muted', ' → '), link.peer]},
  field('Database', 'database'),
  {title: 'State', cell: link => [badge(linkTones[link.state] ?? 'bad', link.state), link.ready === 'f' && badge('warn', 'not ready')]},
  figure('Rows behind', 'lag_rows', count),
  figure('Lag', 'lag_seconds', seconds => seconds === '0' ? 'none' : duration(Number(seconds))),
  {title: 'Last error', wraps: true, cell: link => link.last_error && [value(link.last_error), el('span.muted', ` at ${link.last_error_at}`)]},
], links);

function health(nodes, links) {
  if (!nodes.some(isUp)) return badge('bad', 'unreachable');
  const well = nodes.every(isUp) && links.every(link => linkTones[link.state] === 'good' && link.ready === 't');
  return well ? badge('good', 'healthy') : badge('warn', 'degraded');
}

function clusterCard(cluster, nodes, allLinks) {
  const links = allLinks.filter(link => link.cluster === cluster);
  const replicas = el('span.muted', nodes.length > 1 ? `${nodes.length} replicas` : 'one operator, no replica');
  return card([el('span.kind', 'Cluster '), cluster], [replicas, health(nodes, links)], nodeGrid(nodes), links.length > 0 && linkGrid(links));
}

function longestLag(clusters, links) {
  const replicated = [...clusters.keys()].filter(name => clusters.get(name).length > 1);
  if (!replicated.length) return el('span.muted', 'no replicas');
  const silent = replicated.some(name => !links.some(link => link.cluster === name));
  if (silent || links.some(link => link.lag_seconds === null)) return 'unknown';
  const worst = Math.max(...links.map(link => Number(link.lag_seconds)));
  return worst ? duration(worst) : 'none';
}

async function draw(reader) {
  const [{records: nodes}, {records: links}] = await Promise.all([reader.poll('nodes'), reader.poll('replication')]);
  const clusters = Map.groupBy(nodes, node => node.cluster);
  const others = clusters.get(null);
  clusters.delete(null);
  return [
    figures([
      ['Clusters reachable', `${[...clusters.values()].filter(members => members.some(isUp)).length} of ${clusters.size}`],
      ['Nodes up', `${nodes.filter(isUp).length} of ${nodes.length}`],
      ['Longest replication lag', longestLag(clusters, links)],
    ]),
    !clusters.size && empty('No cluster yet', 'Data is kept by operators. Start a node with that role, and join it to this one.'),
    [...clusters].map(([cluster, members]) => clusterCard(cluster, members, links)),
    others && card('Nodes that keep no data', [], nodeGrid(others)),
    el('p.muted', `As of ${nodes[0].now.slice(0, 'yyyy-mm-dd hh:mm:ss'.length)} UTC`),
  ];
}

export default function network(_, signal) {
  const view = new Region(signal);
  view.load(draw);
  const refresh = () => {
    // To draw again would take away the user's selection or focus.
    const inUse = !getSelection().isCollapsed || view.element.querySelector(':focus-visible');
    if (!document.hidden && !inUse && !view.element.ariaBusy) view.load(draw);
  };
  const timer = setInterval(refresh, refreshSeconds * 1000);
  document.addEventListener('visibilitychange', refresh, {signal});
  signal.addEventListener('abort', () => clearInterval(timer));
  return [heading('Network', button('Refresh', () => view.load(draw))), view.element];
}

// Shows the page that the address names. A page is a function of its parameters and of a signal that ends when it is left.
import {Failure, Reader} from './api.js';
import {el, empty, fill} from './dom.js';
import {currentRoute} from './route.js';
import errors from './pages/errors.js';
import namespace from './pages/namespace.js';
import network from './pages/network.js';
import sql from './pages/sql.js';
import tables from './pages/tables.js';

const pages = new Map(Object.entries({network, tables, namespace, sql, errors}));
const main = document.querySelector('main');
let visit;

function show() {
  const {page, params} = currentRoute();
  const name = page || 'network';
  visit?.abort();
  visit = new AbortController();
  for (const a of document.querySelectorAll('nav a')) a.ariaCurrent = a.hash === `#/${name}` ? 'page' : null;
  fill(main, pages.get(name)?.(params, visit.signal) ?? empty('There is no such page', 'Choose one above.'));
  document.title = [main.querySelector('h1')?.textContent, 'Tributary'].filter(Boolean).join(' · ');
}

async function showWho() {
  try {
    const {records: [{who, name}]} = await new Reader().read('select current_user as who, name from tributary.nodes where self');
    fill(document.getElementById('who'), el('strong', who), ' on ', el('strong', name));
  } catch (error) {
    // The page's own queries meet the same failure, and show it.
    if (!(error instanceof Failure)) throw error;
  }
}

addEventListener('hashchange', () => {
  show();
  scrollTo(0, 0);
  (main.querySelector('textarea') ?? main).focus({preventScroll: true});
});
show();
showWho();

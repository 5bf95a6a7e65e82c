// The namespace as an ARIA tree, whose branches are read when they are opened.
import {Reader} from './api.js';
import {el, fill} from './dom.js';
import {failure} from './messages.js';

const usualPageSize = 200;
const seekingPageSize = 2000;

export class Tree {
  element = el('ul.tree', {role: 'tree', 'aria-label': 'Namespace', onclick: e => this.#click(e), onkeydown: e => this.#key(e)});
  #items = new Map();
  // #branches has, by path, {list, last, more, loading} for those that have been opened. The top's path is empty.
  #branches = new Map([['', {list: this.element, last: '', more: true}]]);
  #reader;
  #choose;

  constructor(signal, choose) {
    this.#reader = new Reader(signal);
    this.#choose = choose;
  }

  // reveal opens the way to a path, as far as it exists, and marks it.
  async reveal(path) {
    let parent = '';
    for (const name of path.split('/')) {
      const branch = await this.#open(parent);
      parent = parent ? `${parent}/${name}` : name;
      while (name && branch.more && !branch.failed && !this.#items.has(parent)) await this.#extend(branch, seekingPageSize);
      if (!this.#items.has(parent)) return;
    }
    const item = this.#items.get(path);
    this.#mark(item);
    if (item.hasAttribute('aria-expanded')) await this.#open(path);
    item.firstChild.scrollIntoView({block: 'nearest'});
  }

  async #open(path) {
    const item = this.#items.get(path);
    if (!this.#branches.has(path)) this.#branches.set(path, {list: item.appendChild(el('ul', {role: 'group'})), path, last: '', more: true});
    item?.setAttribute('aria-expanded', 'true');
    const branch = this.#branches.get(path);
    if (!branch.last && branch.more) await this.#extend(branch);
    return branch;
  }

  #extend(branch, pageSize = usualPageSize) {
    return branch.loading ??= this.#readPage(branch, pageSize).finally(() => branch.loading = null);
  }

  async #readPage(branch, pageSize) {
    branch.list.setAttribute('aria-busy', 'true');
    let added;
    try {
      const {records} = await this.#reader.read(`select path, name, leaf, table_name is not null as tied from tributary.uns
        where coalesce(parent, '') = $1 and name > $2 order by name limit ${pageSize + 1}`, [branch.path ?? '', branch.last]);
      const nodes = records.slice(0, pageSize);
      Object.assign(branch, {more: records.length > pageSize, last: nodes.at(-1)?.name ?? branch.last, failed: false});
      added = nodes.map(node => this.#item(node));
      if (branch.more) added.push(el('li.rest', {role: 'treeitem', tabindex: -1}, el('span', 'Show more…')));
    } catch (error) {
      branch.failed = true;
      added = [el('li.rest', {role: 'none'}, failure(error, () => this.#extend(branch)))];
    }
    const rest = branch.list.querySelector(':scope > .rest');
    branch.list.append(...added);
    if (rest?.contains(document.activeElement) && added.length) this.#focus(added[0]);
    rest?.remove();
    branch.list.removeAttribute('aria-busy');
    if (!this.element.querySelector('[tabindex="0"]')) this.element.querySelector('[role=treeitem]')?.setAttribute('tabindex', 0);
  }

  #item({path, name, leaf, tied}) {
    const item = el('li', {role: 'treeitem', tabindex: -1, 'data-path': path, 'aria-label': name, 'aria-expanded': leaf === 'f' && 'false'});
    this.#items.set(path, fill(item, el(tied === 't' ? 'span.tied' : 'span', {title: name}, name)));
    return item;
  }

  #mark(item) {
    this.element.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
    item.setAttribute('aria-selected', 'true');
    this.#makeTabStop(item);
  }

  #makeTabStop(item) {
    this.element.querySelector('[tabindex="0"]')?.setAttribute('tabindex', -1);
    item.tabIndex = 0;
  }

  #focus(item) {
    if (!item) return;
    this.#makeTabStop(item);
    item.focus({preventScroll: true});
    item.firstChild.scrollIntoView({block: 'nearest'});
  }

  #activate(item) {
    const {path} = item.dataset;
    if (path === undefined) return this.#extend(this.#branches.get(parentOf(item)?.dataset.path ?? ''));
    if (item.ariaExpanded === 'false') this.#open(path);
    else if (item.ariaExpanded === 'true') item.ariaExpanded = 'false';
    this.#mark(item);
    this.#choose(path);
  }

  #click({target}) {
    if (target.matches('[role=treeitem] > span')) this.#activate(target.parentElement);
  }

  #key(event) {
    const item = event.target;
    if (item.role !== 'treeitem' || event.altKey || event.ctrlKey || event.metaKey) return;
    const visible = [...this.element.querySelectorAll('[role=treeitem]:not([aria-expanded=false] *)')];
    const step = by => this.#focus(visible[visible.indexOf(item) + by]);
    const action = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Home: () => this.#focus(visible[0]),
      End: () => this.#focus(visible.at(-1)),
      ArrowRight: () => item.ariaExpanded === 'false' ? this.#open(item.dataset.path) : item.ariaExpanded && step(1),
      ArrowLeft: () => item.ariaExpanded === 'true' ? item.ariaExpanded = 'false' : this.#focus(parentOf(item)),
      Enter: () => this.#activate(item),
      ' ': () => this.#activate(item),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

const parentOf = item => item.parentElement.closest('[role=treeitem]');

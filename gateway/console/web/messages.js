// Errors, notices, and the regions of a page that may end in one.
import {Failure, Reader} from './api.js';
import {button, el, empty, fill} from './dom.js';

const insufficientPrivilege = '42501';

export function message(tone, {message, code, detail, hint, where}, ...more) {
  const lines = [['Detail', detail], ['Hint', hint], ['Context', where]].filter(([, text]) => text);
  return el(`div.message.${tone}`, {role: tone === 'bad' ? 'alert' : 'status'},
    el('p', el('strong', message), tone === 'bad' && code && el('code', code)),
    lines.map(([label, text]) => el('p', el('span.muted', `${label}: `), text)), more);
}

export const notices = list => list.map(notice => message(notice.severity === 'WARNING' ? 'warn' : 'plain', notice));

export function failure(error, retry) {
  if (error.code === insufficientPrivilege) return empty('You may not see this', error.message);
  return message('bad', error, button('Try again', retry));
}

// Region is a part of a page that is drawn from queries. Only its latest load is shown.
export class Region {
  element = el('div.region', el('p.loading', 'Loading…'));
  #pageSignal;
  #loading;

  constructor(pageSignal) {
    this.#pageSignal = pageSignal;
  }

  // load calls draw with a Reader, and shows what it gives beneath the notices.
  async load(draw) {
    this.#loading?.abort();
    this.#loading = new AbortController();
    const reader = new Reader(AbortSignal.any([this.#pageSignal, this.#loading.signal]));
    this.element.setAttribute('aria-busy', 'true');
    let content;
    try {
      content = await draw(reader);
    } catch (error) {
      if (reader.signal.aborted) return;
      if (!(error instanceof Failure)) reportError(error);
      content = failure(error, () => this.load(draw));
    }
    if (reader.signal.aborted) return;
    fill(this.element, notices(reader.notices), content).removeAttribute('aria-busy');
  }
}

// region loads one at once, and gives its element.
export function region(signal, draw) {
  const made = new Region(signal);
  made.load(draw);
  return made.element;
}

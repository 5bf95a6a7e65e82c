// The editor of SQL and commands. Nothing here runs but by the user's own click or key, as any site can link to this page.
import {Failure, Reader, defaultDatabase, readOnly, run} from '../api.js';
import {button, el, empty, fill, heading} from '../dom.js';
import {counted, duration} from '../format.js';
import {message, notices} from '../messages.js';
import {resultView} from '../result.js';
import {remember} from '../route.js';

const mostResults = 20;

// draft outlasts a visit to another page. It is never stored, as it may hold a password.
const draft = {database: '', text: ''};

// An error's position counts characters from 1, and a text area UTF-16 units from 0.
const offsetOf = (text, position) => [...text].slice(0, position - 1).join('').length;

function excerpt(text, offset) {
  const before = text.slice(0, offset).split('\n');
  const [, word, after] = text.slice(offset).match(/^([\p{L}\p{N}_]+|.?)(.*)/u);
  return el('pre', el('span.muted', `Line ${before.length}: `), before.at(-1).slice(-60), el('mark', word || ' '), after.slice(0, 60));
}

async function listDatabases(select, signal) {
  try {
    const {records} = await new Reader(signal).read('select datname from pg_database order by datname');
    const names = records.map(record => record.datname);
    draft.database ||= names.find(name => name !== defaultDatabase) ?? defaultDatabase;
    fill(select, [...new Set([...names, draft.database])].map(name => el('option', {value: name, selected: name === draft.database}, name)));
  } catch (error) {
    // The choice stays as it was, and a run will show what is wrong.
    if (!(error instanceof Failure) && !signal.aborted) throw error;
  }
}

class Editor {
  text = el('textarea', {'aria-label': 'SQL or a command', spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off',
    placeholder: 'select * from tributary.tables', oninput: () => this.#edited(), onkeydown: event => this.#key(event)});
  database = el('select', {onchange: () => draft.database = this.database.value}, el('option', draft.database || defaultDatabase));
  actions = [
    button('Run', () => this.run(), {class: 'primary', title: 'Run the selection, or else all (Ctrl+Enter)'}),
    button('Explain', () => this.run('explain '), {title: 'Show the plan, and run nothing'}),
    button('Analyze', () => this.run('explain analyze '), {title: 'Run a query, and show each operator\'s time and bytes'}),
  ];
  cancel = button('Cancel', () => this.#running.abort(), {disabled: true, title: 'Escape'});
  status = el('span.muted', {role: 'status'});
  output = el('div.output');
  #running;
  #signal;
  #listed;

  constructor(signal) {
    this.#signal = signal;
    this.text.value = draft.text;
    this.#edited();
    this.#listed = listDatabases(this.database, signal);
  }

  #edited() {
    draft.text = this.text.value;
    this.text.rows = Math.min(Math.max(draft.text.split('\n').length + 1, 4), 20);
  }

  #key(event) {
    if (event.key === 'Escape' && !this.cancel.disabled) this.#running.abort();
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (this.cancel.disabled) this.run();
  }

  #setBusy(busy) {
    for (const action of this.actions) action.disabled = busy;
    this.cancel.disabled = !busy;
    this.output.ariaBusy = busy ? 'true' : null;
    this.text.focus({preventScroll: true});
  }

  // With a prefix, the text must be one statement, and may change nothing.
  async run(prefix = '') {
    const {value, selectionStart, selectionEnd} = this.text;
    const selected = selectionStart < selectionEnd;
    const [start, end] = selected ? [selectionStart, selectionEnd] : [0, value.length];
    const text = value.slice(start, end);
    this.#running?.abort();
    this.#running = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#running.signal]);
    this.#setBusy(true);
    fill(this.output);
    fill(this.status, 'Running…');
    const began = performance.now();
    try {
      await this.#listed;
      const answer = await run({database: this.database.value, text: prefix + text, ...prefix && {params: [], settings: readOnly}}, signal);
      const position = answer.error?.position - prefix.length;
      fill(this.output, answer.error && this.#failure(answer, value, position > 0 ? start + offsetOf(text, position) : null), outcome(answer, signal));
      if (answer.results.some(result => result.tag.endsWith(' DATABASE'))) this.#listed = listDatabases(this.database, this.#signal);
    } catch (error) {
      const unsure = !(error instanceof Failure && error.code) && el('p', 'A change that had reached its commit has been made all the same.');
      fill(this.output, signal.aborted ? message('plain', {message: 'Cancelled.'}, unsure) : message('bad', error, unsure));
    }
    fill(this.status, `${selected ? 'The selection took' : 'Took'} ${duration((performance.now() - began) / 1000)}`);
    this.#setBusy(false);
  }

  #failure({error, results}, text, offset) {
    const undone = results.length > 0 && el('p', 'What came before it has been rolled back, as far as the last COMMIT.');
    if (offset === null) return message('bad', error, undone);
    // A selection stays, or the next run would send all of the text.
    if (this.text.value === text && this.text.selectionStart === this.text.selectionEnd) this.text.setSelectionRange(offset, offset);
    return message('bad', error, excerpt(text, offset), undone);
  }
}

function outcome({results, notices: list, moreNotices}, signal) {
  return [
    notices(list),
    moreNotices > 0 && message('plain', {message: `Left out: ${counted(moreNotices, 'more notice')}.`}),
    results.length > mostResults && message('plain', {message: `These are the last ${mostResults} of ${counted(results.length, 'result')}.`}),
    results.slice(-mostResults).map(result => resultView(result, signal)),
  ];
}

export default function sql({database, text}, signal) {
  Object.assign(draft, {database: database ?? draft.database, text: text ?? draft.text});
  const editor = new Editor(signal);
  fill(editor.output, text
    ? empty('This text came from a link', `It has ${counted(text.length, 'character')} in ${counted(text.split('\n').length, 'line')}. Read it, then press Run.`)
    : empty('Ask the whole network', 'Write SQL or a command, such as help, and press Ctrl+Enter. A result with a time and a number can be charted.'));
  const share = button('Link', () => {
    remember('sql', draft);
    fill(editor.status, 'The address bar now has a link to this text.');
  }, {title: 'Put this text in the address bar'});
  return [
    heading('SQL', el('label', 'Database ', editor.database)),
    el('div.card.editor', editor.text, el('div.tools', editor.actions, editor.cancel, editor.status, share)),
    editor.output,
  ];
}

// The console's one request: SQL or a command, in a session of the user's.

// It is not relative, as fetch refuses an address that has inherited a name and a password.
const endpoint = new URL('console/query', location.origin + location.pathname);

export const defaultDatabase = 'postgres';
export const readOnly = {default_transaction_read_only: 'on'};

// Failure has the fields of a PostgreSQL error.
export class Failure extends Error {
  constructor(fields) {
    super(fields.message);
    Object.assign(this, fields);
  }
}

// run gives {results, notices, moreNotices, error}. It throws if the node did not take the request.
export async function run(request, signal) {
  let response, body;
  try {
    response = await fetch(endpoint, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(request), signal});
    body = await response.json();
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Failure({message: 'The node does not answer.', hint: 'It may have stopped, or the network may be down.', cause});
  }
  if (!response.ok) throw new Failure({code: body.sqlstate, message: body.err_text, detail: body.detail, hint: body.hint});
  return body;
}

// Reader makes a page's own queries. They change nothing, and leave out a cluster that is down, with a notice.
export class Reader {
  notices = [];

  constructor(signal) {
    this.signal = signal;
  }

  // read gives a result, with its rows also as records by column name.
  read(text, params = [], database = defaultDatabase) {
    return this.#ask({database, text, params: params.map(String), settings: {...readOnly, 'tributary.subset': 'on'}});
  }

  // poll reads one of the node's own queries, which are left out of tributary.queries.
  poll(name) {
    return this.#ask({poll: name});
  }

  async #ask(request) {
    const {results: [result], notices, error} = await run(request, this.signal);
    if (error) throw new Failure(error);
    this.notices.push(...notices.filter(n => !this.notices.some(known => known.message === n.message)));
    const records = result.rows.map(row => Object.fromEntries(result.columns.map((column, i) => [column.name, row[i]])));
    return {...result, records};
  }
}

// quoteName spells an identifier, or one word of a command.
export const quoteName = name => `"${name.replaceAll('"', '""')}"`;

export const quoteText = text => `'${text.replaceAll("'", "''")}'`;

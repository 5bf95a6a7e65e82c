// The address after #, such as #/tables?database=plant&table=readings. A browser never sends it to the node.

export function link(page, params = {}) {
  const query = String(new URLSearchParams(params));
  return `#/${page}${query && '?' + query}`;
}

export function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return {page, params: Object.fromEntries(new URLSearchParams(query))};
}

// remember changes the address without drawing the page again.
export const remember = (page, params) => history.replaceState(null, '', link(page, params));

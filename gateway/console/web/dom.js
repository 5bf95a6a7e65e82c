// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

// el('td.number', {title: 'x', onclick: f}, children...) makes an element. The attributes may be left out.
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, children);
}

// fill replaces an element's children. Arrays are flattened, and what is falsy is left out.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (label, onclick, attributes) => el('button', {type: 'button', onclick, ...attributes}, label);

export const heading = (title, ...tools) => el('div.heading', el('h1', title), el('div.tools', tools));

export const card = (title, tools, ...body) => el('section.card', el('header', el('h2', title), el('div.tools', tools)), body);

// badge takes the tone good, warn, bad or plain.
export const badge = (tone, text) => el(`span.badge.${tone}`, text);

export const figures = pairs => el('dl.figures', pairs.map(([label, value]) => el('div', el('dt', label), el('dd', value))));

export const empty = (title, advice, example) =>
  el('div.empty', el('strong', title), advice && el('p', advice), example && el('pre', example));

// choices is a row of buttons of which one is pressed.
export function choices(label, names, chosen, choose) {
  const buttons = names.map(name => button(name, ({currentTarget}) => {
    for (const b of buttons) b.setAttribute('aria-pressed', b === currentTarget);
    choose(name);
  }, {'aria-pressed': String(name === chosen)}));
  return el('div.choices', {role: 'group', 'aria-label': label}, buttons);
}

// Spells the console's own figures. A user's values are never passed through here.

export const count = n => BigInt(n).toLocaleString('en-US');

export const counted = (n, noun) => `${count(n)} ${noun}${BigInt(n) === 1n ? '' : 's'}`;

export const sum = values => values.reduce((total, value) => total + BigInt(value ?? 0), 0n);

export function bytes(n) {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor((String(n).length - 1) / 3), units.length - 1);
  return `${(Number(n) / 1000 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.1 ? 1 : 0)} ms`;
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= size) ?? [1, 's'];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

export const moment = seconds => new Date(seconds * 1000).toISOString().replace('T', ' ').replace(/(\.000)?Z$/, '');

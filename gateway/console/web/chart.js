// Time charts, drawn by uPlot in UTC.
import uPlot from './uplot/uPlot.esm.js';
import {el} from './dom.js';
import {moment} from './format.js';

const dark = matchMedia('(prefers-color-scheme: dark)');
const font = '12px system-ui, sans-serif';
const colours = 6;
const colour = name => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// spell keeps so many significant digits, and never rounds a whole part away.
function spell(n, digits) {
  if (n && (Math.abs(n) >= 1e15 || Math.abs(n) < 1e-6)) return Number(n.toPrecision(digits)).toExponential();
  return n.toLocaleString('en-US', {maximumSignificantDigits: digits, maximumFractionDigits: 2, roundingPriority: 'morePrecision'});
}

// Each row is uPlot's: the least step in seconds, a tick's format, what to add when the year, month, day, hour, minute or second changes, and 1 for "add".
const day = '\n{MMM} {D}';
const timeTicks = [
  [365 * 86400, '{YYYY}', null, null, null, null, null, null, 1],
  [28 * 86400, '{MMM}', '\n{YYYY}', null, null, null, null, null, 1],
  [86400, '{MMM} {D}', '\n{YYYY}', null, null, null, null, null, 1],
  [60, '{HH}:{mm}', day, null, day, null, null, null, 1],
  [1, '{HH}:{mm}:{ss}', day, null, day, null, null, null, 1],
  [0.001, '{mm}:{ss}.{fff}', day + ' {HH}h', null, day + ' {HH}h', null, null, null, 1],
];

function axes() {
  const common = {font, stroke: colour('muted'), grid: {stroke: colour('line'), width: 1}, ticks: {show: false}};
  const size = (_, labels) => 16 + 7 * Math.max(4, ...(labels ?? []).map(label => label.length));
  return [{...common, space: 80, size: 42, values: timeTicks}, {...common, size, values: (_, ticks) => ticks.map(tick => spell(tick, 14))}];
}

// widenNulls is uPlot's mode in which a gap reaches to its line's next point, past those of other lines.
const widenNulls = 2;

// withGaps breaks a line where it has no point for far longer than is usual.
function withGaps({times, values}) {
  const steps = times.slice(1).map((at, i) => at - times[i]);
  const usual = steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1];
  const points = times.flatMap((at, i) => steps[i] > 4 * usual ? [[at, values[i]], [at + usual, null]] : [[at, values[i]]]);
  return [points.map(([at]) => at), points.map(([, value]) => value)];
}

// ends finds the points at which a line begins or breaks off, as a short piece would not show without them.
// A value is null in a gap, and undefined where only another line has a point.
function ends(values) {
  const own = [...values.keys()].filter(at => values[at] !== undefined);
  return own.filter((at, i) => values[at] !== null && (values[own[i - 1]] == null || values[own[i + 1]] == null));
}

// seriesOf takes a line's position among those that are not faint.
function seriesOf({label, faint}, i) {
  const stroke = colour(faint ? 'band' : `series-${i % colours}`);
  const dot = faint ? colour('edge') : stroke;
  return {
    label, stroke, width: faint ? 0 : 1.5, dash: i < colours ? [] : [8, 5], value: (_, v) => v == null ? '–' : spell(v, 7),
    points: {stroke: dot, fill: dot, size: 4, width: 1, filter: (plot, series, roomy) => roomy ? null : ends(plot.data[series])},
  };
}

// timeChart takes lines of {label, times, values, faint}; band gives the positions of two between which to shade.
// Times ascend, and a later line is drawn over an earlier one.
// The chart lasts until signal ends.
export function timeChart({label, lines, band, range, height}, signal) {
  const element = el('div.chart', {role: 'figure', 'aria-label': label});
  const data = uPlot.join(lines.map(withGaps), lines.map(() => [widenNulls, widenNulls]));
  // Left to itself, uPlot gives a single moment an axis of years.
  if (data[0].length === 1) range ??= [data[0][0] - 60, data[0][0] + 60];
  const options = {
    height, axes: axes(), padding: [12, 24, 0, 0], tzDate: seconds => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
    series: [{label: 'UTC', value: (_, at) => at == null ? '–' : moment(at)}, ...lines.map(line => seriesOf(line, lines.filter(other => !other.faint).indexOf(line)))],
    bands: band ? [{series: band.map(i => i + 1), fill: colour('band')}] : [],
    // All of the data stands for the whole range, and less for what the user has dragged over.
    scales: range ? {x: {range: (_, min, max) => data[0].length < 2 || min <= data[0][0] && max >= data[0].at(-1) ? range : [min, max]}} : {},
  };
  let plot;
  const sizes = new ResizeObserver(([{contentRect: {width}}]) => requestAnimationFrame(() => {
    if (!width || signal.aborted) return;
    if (plot) plot.setSize({width, height});
    else plot = new uPlot({...options, width}, data, element);
  }));
  sizes.observe(element);
  dark.addEventListener('change', () => plot?.redraw(false, true), {signal});
  signal.addEventListener('abort', () => {
    sizes.disconnect();
    // The page must not jump while its next chart is awaited.
    element.style.height = `${element.offsetHeight}px`;
    plot?.destroy();
  });
  return element;
}

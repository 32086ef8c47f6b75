// The sweep's data and what follows from it. Users' text reaches the page only as text nodes.

const sweep = JSON.parse(document.getElementById("sweep").textContent);
const keys = sweep.axes.flatMap((axis) => axis.keys);

const asRecord = (names, cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]]));

// A sweep whose axes were derived from its rows lists each point's steps.
const listedSteps = new Map(sweep.listed_steps);

function getSteps(number) {
  let stride = sweep.points;
  return listedSteps.get(number) ?? sweep.axes.map((axis) => {
    stride /= axis.steps.length;
    return Math.floor(number / stride) % axis.steps.length;
  });
}

const allPoints = sweep.rows.map(([number, status, words, results]) => {
  const steps = getSteps(number);
  const values = sweep.axes.flatMap((axis, at) => axis.steps[steps[at]]);
  const result = asRecord(sweep.columns, results);
  const score = result[sweep.objective.column];
  return { number, status, words: sweep.words[words], steps, values, result, score };
});

/** Those with a result, best first. */
const points = allPoints
  .filter((point) => point.status === "ok")
  .sort((one, other) => other.score - one.score);
const best = points.find((point) => point.number === sweep.best);

const has = (column) => points.some((point) => Number.isFinite(point.result[column]));
const varies = (column) =>
  has(column) && points.some((point) => point.result[column] !== best.result[column]);

// Linked keys that always agree are shown as one value.
const uniformAxes = new Set(
  sweep.axes.filter((axis) => axis.steps.every((values) => new Set(values).size === 1)));
const stepName = (axis, step) =>
  uniformAxes.has(axis) ? axis.steps[step][0] : axis.steps[step].join("/");
const axisName = (axis) => axis.keys.join(", ");
const pointName = (point) =>
  sweep.axes.map((axis, at) => stepName(axis, point.steps[at])).join(" · ");
const settings = (point) => keys.map((key, at) => `${key} = ${point.values[at]}`);

function withPrefix(value, unit) {
  const power = Math.min(0, Math.max(-4, Math.floor(Math.log10(value) / 3)));
  return `${digits.format(value / 1000 ** power)} ${["", "m", "µ", "n", "p"][-power]}${unit}`;
}

/** The points that no other matches in throughput at a lower cost, cheapest first. */
function paretoFront(column) {
  const byCost = points
    .filter((point) => Number.isFinite(point.result[column]))
    .sort((one, other) => one.result[column] - other.result[column]);
  const front = [];
  for (const point of byCost) {
    if (front.length === 0 || point.score > front.at(-1).score) front.push(point);
  }
  return front;
}

/** Of the points that reach `share` of the best, the one with the least of `columns`, in turn. */
function leanest(share, columns) {
  const excess = (one, other) =>
    columns.map((column) => one.result[column] - other.result[column]).find(Boolean) ?? 0;
  return points
    .filter((point) => point.score >= share * best.score)
    .reduce((least, point) => (excess(point, least) < 0 ? point : least), best);
}

/** The point that every view highlights. */
const selection = {
  point: best,
  listeners: [],
  watch(listener) {
    this.listeners.push(listener);
    listener();
  },
  set(point) {
    this.point = point;
    for (const listener of this.listeners) listener();
  },
};

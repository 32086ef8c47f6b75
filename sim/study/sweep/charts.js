// The charts. Each follows the selection, and a click on a mark selects its point.

const STALL_PREFIX = "stall_";
const MAX_BARS = 14;
const MAX_DOTS = 4000;

const mark = (point, x, y = point.score) => ({ x, y, point });

/** At most `count` of `list`, evenly spaced, with both ends. */
function spread(list, count) {
  if (list.length <= count) return list;
  const step = (list.length - 1) / (count - 1);
  return Array.from({ length: count }, (_, at) => list[Math.round(at * step)]);
}

const line = (label, data, colour, more = {}) => ({
  label, data, showLine: true, borderColor: colour, backgroundColor: colour, borderWidth: 2,
  ...more,
});
const dots = (label, list, x) => ({
  label, data: spread(list, MAX_DOTS).map((point) => mark(point, x(point))),
  backgroundColor: theme("faint"), borderWidth: 0, order: 2,
});
const ring = (x) => ({
  data: [mark(selection.point, x(selection.point))], order: -1, pointRadius: 8,
  pointHoverRadius: 8, borderWidth: 2, borderColor: theme("ink"), backgroundColor: "transparent",
});

/** `data` gives Chart.js's data for the current selection. */
function addChart(section, { title, caption, type = "scatter", data, ...options }) {
  const canvas = element("canvas", { role: "img", ariaLabel: title });
  document.querySelector(`#${section} .charts`).append(
    element("figure", { className: "card" }, element("h3", {}, title), element("p", {}, caption),
      element("div", { className: "plot" }, canvas)));
  const chart = new Chart(canvas, {
    type,
    options: {
      ...options,
      onClick(_, hits) {
        const marks = hits.map((hit) => chart.data.datasets[hit.datasetIndex].data[hit.index]);
        const point = marks.find((hit) => hit.point)?.point;
        // Chart.js is still handling the click, and must not be updated from inside it.
        if (point) setTimeout(() => selection.set(point));
      },
      plugins: {
        legend: {
          position: "bottom",
          labels: { boxWidth: 10, boxHeight: 10, filter: (item) => Boolean(item.text) },
        },
        tooltip: {
          displayColors: false,
          filter: (item) => item.raw.point && item.dataset.order !== -1,
          callbacks: {
            title: ([item]) => (item ? `${show(item.raw.point.score)} ${sweep.objective.unit}` : ""),
            label: ({ raw }) => [...(raw.note ? [raw.note] : []), ...settings(raw.point)],
          },
        },
      },
    },
  });
  selection.watch(() => {
    chart.data = data();
    chart.update();
  });
}

/** The best point at each step of one axis, contains_format `list`, which is sorted best first. */
function bestAlong(at, list) {
  const winners = new Map();
  for (const point of list) {
    if (!winners.has(point.steps[at])) winners.set(point.steps[at], point);
  }
  return [...winners].sort(([one], [other]) => one - other).map(([x, point]) => mark(point, x));
}

function addKeyChart(axis, at) {
  const others = sweep.axes.filter((other) => other !== axis && other.steps.length > 1);
  const split = others.find((other) => other.steps.length <= SERIES_COLOURS.length);
  const splitAt = sweep.axes.indexOf(split);
  const series = split
    ? split.steps.map((_, step) => [
      stepName(split, step), points.filter((point) => point.steps[splitAt] === step)])
    : [["", points]];
  const lines = series.map(([name, list]) => [name, bestAlong(at, list)]);
  addChart("keys", {
    title: axisName(axis),
    caption: [
      split ? `A line per ${axisName(split)}.` : "",
      others.length > (split ? 1 : 0) ? "Best over the other keys." : "",
    ].join(" "),
    data: () => ({
      datasets: [
        ...lines.map(([name, marks], colour) => line(name, marks, SERIES_COLOURS[colour])),
        ring((point) => point.steps[at]),
      ],
    }),
    scales: {
      x: {
        min: -0.4,
        max: axis.steps.length - 0.6,
        grid: { display: false },
        afterBuildTicks(scale) {
          scale.ticks = spread([...axis.steps.keys()], 16).map((value) => ({ value }));
        },
        ticks: { callback: (step) => stepName(axis, step) },
      },
      y: titled(sweep.objective.unit, { beginAtZero: true }),
    },
  });
}

function addRoofline() {
  const intensity = (point) => point.result.flops_per_byte;
  const terabytes = (point) => point.result.peak_gb_per_s / 1000;
  const ridge = (point) => point.result.peak_tflops / terabytes(point);
  const reach = (pick) =>
    points.reduce((edge, point) => pick(edge, intensity(point), ridge(point)), intensity(best));
  const [min, max] = [reach(Math.min) / 2, reach(Math.max) * 2];
  const roof = (point) => [min, ridge(point), max].map((x) => ({
    x, y: Math.min(point.result.peak_tflops, x * terabytes(point)),
  }));
  addChart("limits", {
    title: "Roofline",
    caption: "Under the slope, memory is the bound; under the flat, the lanes are.",
    data: () => ({
      datasets: [
        line("Roof of the selected point", roof(selection.point), theme("accent"),
          { pointRadius: 0 }),
        dots("Points", points, intensity),
        ring(intensity),
      ],
    }),
    scales: {
      x: logarithmic("FLOP per byte of memory traffic", { min, max }),
      y: logarithmic(sweep.objective.unit),
    },
  });
}

function addStallChart() {
  const stalls = sweep.columns.filter((column) => column.startsWith(STALL_PREFIX));
  const parts = [
    ["busy_cycles", "busy", theme("faint")],
    ...stalls.map((column, at) => [
      column, column.slice(STALL_PREFIX.length).replace("_", " ").replace("l1", "L1"),
      SERIES_COLOURS[at]]),
  ];
  addChart("limits", {
    title: "Stalls by cause",
    caption: points.length > MAX_BARS
      ? `${MAX_BARS} of ${show(points.length)} points, from the best to the worst.`
      : "From the best point to the worst.",
    type: "bar",
    indexAxis: "y",
    data() {
      const sample = new Set([...spread(points, MAX_BARS), selection.point]);
      const shown = points.filter((point) => sample.has(point));
      const label = (point) => (point === selection.point ? "▸ " : "") + pointName(point);
      return {
        labels: shown.map(label),
        datasets: parts.map(([column, name, backgroundColor]) => ({
          label: name,
          backgroundColor,
          maxBarThickness: 28,
          data: shown.map((point) => {
            const share = point.result[column] / point.result.cycles;
            return { ...mark(point, 100 * share, label(point)), note: `${name}: ${percent(share)}` };
          }),
        })),
      };
    },
    scales: {
      x: titled("% of cycles", { stacked: true, max: 100 }),
      y: { stacked: true, grid: { display: false }, ticks: { autoSkip: false } },
    },
  });
}

function addParetoChart({ column, title, unit, caption }) {
  const cost = (point) => point.result[column];
  const front = paretoFront(column).map((point) => mark(point, cost(point)));
  addChart("costs", {
    title,
    caption,
    data: () => ({
      datasets: [
        line("Pareto front", front, theme("accent"), { stepped: "before", pointRadius: 4 }),
        dots("Other points", points, cost),
        ring(cost),
      ],
    }),
    scales: {
      x: titled(unit, { min: 0, grace: "5%", ticks: { callback: (x) => compact.format(x) } }),
      y: titled(sweep.objective.unit, { beginAtZero: true }),
    },
  });
}

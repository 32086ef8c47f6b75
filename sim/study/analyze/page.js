// Draws an analysis. Users' text reaches the page only as text nodes.

const analysis = JSON.parse(document.getElementById("analyze").textContent);
const formats = [...new Set(analysis.results.map((result) => result.format))];
const colourOf = (result) => SERIES_COLOURS[formats.indexOf(result.format) % SERIES_COLOURS.length];
const nameOf = ({ format, scale_rule, rounding, hadamard }) =>
  [format, scale_rule, rounding !== "nearest" && rounding, hadamard !== "none" && `${hadamard} H`]
    .filter(Boolean).join(" · ");
// JSON has no Inf, which an overflow to FP16 gives.
const inPercent = (share) => (share === null ? Infinity : 100 * share);

function addFigure(title, caption, config) {
  const canvas = element("canvas", { role: "img", ariaLabel: title });
  const height = Math.max(260, 80 + 16 * analysis.results.length);
  const plot = element("div", { className: "plot", style: `height: ${height}px` }, canvas);
  document.querySelector(".charts").append(element("figure", { className: "card" },
    element("h3", {}, title), element("p", {}, caption), plot));
  new Chart(canvas, config);
}

function addBars(title, caption, series) {
  const datasets = series.map(([key, backgroundColor]) => ({
    label: key.replace("_", " "),
    data: analysis.results.map((result) => inPercent(result[key])),
    backgroundColor: backgroundColor ?? analysis.results.map(colourOf),
    maxBarThickness: 24,
  }));
  addFigure(title, caption, {
    type: "bar",
    data: { labels: analysis.results.map(nameOf), datasets },
    options: {
      indexAxis: "y",
      plugins: { legend: { display: series.length > 1, position: "bottom" } },
      scales: {
        x: titled("%", { stacked: true }),
        y: { stacked: true, grid: { display: false }, ticks: { autoSkip: false } },
      },
    },
  });
}

function addTradeOff() {
  const shapes = ["circle", "triangle", "rect"];
  const lossy = analysis.results.filter((result) => result.relative_error >= 1e-4);
  const datasets = formats.flatMap((label, at) => {
    const results = lossy.filter((result) => result.format === label);
    if (results.length === 0) return [];
    return {
      label,
      data: results.map((result) => (
        { x: result.bits_per_value, y: inPercent(result.relative_error), result })),
      backgroundColor: colourOf(results[0]),
      pointStyle: shapes[Math.floor(at / SERIES_COLOURS.length) % shapes.length],
      pointRadius: 5,
    };
  });
  const label = ({ raw }) => `${nameOf(raw.result)}: ${show(raw.y)}%`;
  addFigure("Error against size", "Errors below 0.01% are left out.", {
    type: "scatter",
    data: { datasets },
    options: {
      plugins: {
        legend: { position: "bottom", labels: { usePointStyle: true, boxWidth: 8 } },
        tooltip: { callbacks: { label } },
      },
      scales: {
        x: titled("Bits per value, with the scales", { grace: "5%" }),
        y: logarithmic("Relative error, %"),
      },
    },
  });
}

const column = (name, key, convert = (cell) => cell) => (
  { name, value: (result) => convert(result[key]) });
const columns = [
  column("Format", "format"),
  column("Scale rule", "scale_rule"),
  column("Rounding", "rounding"),
  column("Hadamard", "hadamard"),
  column("Bits per value", "bits_per_value"),
  column("MSE", "mse", (mse) => mse ?? Infinity),
  column("Error, %", "relative_error", inPercent),
  column("Bias, %", "bias", inPercent),
  column("Flushed, %", "flushed", inPercent),
  column("Clipped, %", "clipped", inPercent),
];

const { tensors } = analysis;
document.getElementById("title").textContent = analysis.file;
document.getElementById("summary").textContent = `${show(analysis.values)} values in ` +
  (tensors.length === 1 ? tensors[0].name : `${show(tensors.length)} tensors`);
document.getElementById("notes").append(...analysis.notes.map((note) => element("li", {}, note)));
document.getElementById("tensors").hidden = tensors.length === 1;

addTradeOff();
addBars("Error", "The RMS of the error over the RMS of the values.", [["relative_error"]]);
addBars("Bias", "The slope of the quantised values against the true ones, less 1.", [["bias"]]);
addBars("Out of range", "Values that became zero, and values beyond their scale's largest number.",
  [["flushed", SERIES_COLOURS[0]], ["clipped", SERIES_COLOURS[1]]]);
addTable("totals", columns, analysis.results);
addTable("tensors", [column("Tensor", "name"), ...columns],
  tensors.flatMap(({ name, results }) => results.map((result) => ({ name, ...result }))));

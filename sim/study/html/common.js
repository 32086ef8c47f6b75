// What every page uses: numbers as text, elements and the look of charts.
"use strict";

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function show(value) {
  if (typeof value !== "number") return value ?? "";
  if (Number.isInteger(value)) return value.toLocaleString("en");
  return Math.abs(value) < 1e-4 ? value.toExponential(3) : digits.format(value);
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const SERIES_COLOURS = [
  "#2f74e0", "#e07b28", "#1c9e77", "#c2408f", "#7d5fd1", "#b39a12", "#3aa6c9", "#8b6244",
];
const titled = (text, more = {}) => ({ title: { display: true, text }, ...more });

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = theme("muted");
Chart.defaults.borderColor = theme("rule");
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 11;

function logarithmic(text, more = {}) {
  const isRound = (value) => ["1", "2", "5"].includes(value.toExponential(0)[0]);
  const callback = (value) => (isRound(value) ? compact.format(value) : null);
  return titled(text, { type: "logarithmic", ticks: { callback, maxRotation: 0 }, ...more });
}

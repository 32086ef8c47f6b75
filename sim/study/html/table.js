// A table that sorts by any column and shows one page at a time.

const PAGE_ROWS = 25;
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(one, other) {
  const gap = Number(one ?? NaN) - Number(other ?? NaN);
  return Number.isNaN(gap) ? collator.compare(one ?? "", other ?? "") : gap;
}

/** Each column has a `name` and a `value(record)`. Returns a function that redraws the rows. */
function addTable(section, columns, unsorted, decorate = () => {}) {
  const records = [...unsorted];
  const pages = Math.ceil(records.length / PAGE_ROWS);
  let page = 0;
  const styles = columns.map(({ value }) => ({
    className: typeof value(records[0]) === "number" ? "number" : "",
  }));
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const body = element("tbody");
  const position = element("span", { className: "muted" });
  const previous = button("Previous", () => draw(page - 1));
  const next = button("Next", () => draw(page + 1));
  // A line may break after any dot or underscore of a name.
  const breakable = (name) => name.replace(/[._]/g, "$&\u200b");
  const headings = columns.map(({ name }, at) =>
    element("th", { ...styles[at], scope: "col" }, button(breakable(name), () => sortBy(at))));

  function sortBy(at) {
    const sign = headings[at].ariaSort === "descending" ? 1 : -1;
    for (const heading of headings) heading.ariaSort = null;
    headings[at].ariaSort = sign > 0 ? "ascending" : "descending";
    const { value } = columns[at];
    records.sort((one, other) => sign * compareCells(value(one), value(other)));
    draw(0);
  }

  function draw(newPage = page) {
    page = newPage;
    const shown = records.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
    body.replaceChildren(...shown.map((record) => {
      const cells = columns.map(({ value }, at) => element("td", styles[at], show(value(record))));
      const row = element("tr", {}, ...cells);
      decorate(row, record);
      return row;
    }));
    previous.disabled = page === 0;
    next.disabled = page === pages - 1;
    position.textContent = `Page ${page + 1} of ${show(pages)}`;
  }

  document.querySelector(`#${section} .card`).append(
    element("div", { className: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body)),
    element("div", { className: "row", hidden: pages === 1 }, previous, next, position));
  draw();
  return () => draw();
}

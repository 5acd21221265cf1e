const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("th")];
const collator = new Intl.Collator(undefined, { numeric: true });

headers.forEach((header, column) => {
  header.querySelector("button").addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    const isNumber = header.classList.contains("number");
    const keyed = [...body.rows].map((row) => [row.cells[column].textContent, row]);
    keyed.sort(([a], [b]) => {
      if (!isNumber) return sign * collator.compare(a, b);
      // Documents without a score go last, whichever way the column runs.
      return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b);
    });
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    for (const [, row] of keyed) body.appendChild(row);
  });
});

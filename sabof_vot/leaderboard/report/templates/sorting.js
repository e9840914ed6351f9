function sortTable(heading) {
  const columnIndex = heading.cellIndex;
  const body = heading.closest("table").tBodies[0];
  const previousOrder = heading.getAttribute("aria-sort");
  const sign = (previousOrder ? previousOrder === "descending" : columnIndex === 0) ? 1 : -1;
  const compareCells = (first, second) => {
    if (columnIndex === 0) return sign * first.textContent.localeCompare(second.textContent, "en", { numeric: true });
    const [a, b] = [Number(first.dataset.value), Number(second.dataset.value)];
    return isNaN(a) - isNaN(b) || sign * (a - b); // NaN sorts last in both directions
  };
  body.append(...[...body.rows].sort((first, second) => compareCells(first.cells[columnIndex], second.cells[columnIndex])));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of document.querySelectorAll(".sortable thead th")) heading.addEventListener("click", () => sortTable(heading));

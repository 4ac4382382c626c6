(widget => {
  const grids = [...widget.querySelectorAll("[role=grid]")], status = widget.querySelector("[role=status]");
  const emotions = new Set(JSON.parse(widget.querySelector("script[type]").textContent));
  const cellAt = (grid, row, column) => row > 0 && column > 0 ? grid.rows[row]?.cells[column] : undefined;
  const element = (tag, text, className = "") => Object.assign(document.createElement(tag), {textContent: text, className});
  const select = event => {
    const cell = event.target.closest("td");
    if (!cell) return;
    widget.querySelectorAll("[aria-selected]").forEach(old => old.removeAttribute("aria-selected"));
    status.replaceChildren(...grids.flatMap(grid => {
      const twin = cellAt(grid, cell.parentElement.rowIndex, cell.cellIndex);
      if (!twin) return [];
      twin.setAttribute("aria-selected", true);
      const name = grid.closest(".ec-panels > div").firstElementChild.textContent, line = element("div", "");
      line.append(element("b", `${name}, layer ${grid.rows[0].cells[cell.cellIndex].textContent}: `));
      for (const word of JSON.parse(twin.dataset.top)) {
        line.append(element("span", word, emotions.has(word.toLowerCase()) ? "ec-felt" : ""), " · ");
      }
      line.lastChild.remove();
      return [line];
    }));
  };
  for (const grid of grids) {
    grid.addEventListener("mouseover", select);
    grid.addEventListener("focusin", select);
    grid.addEventListener("keydown", event => {
      const move = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
      if (!move) return;
      event.preventDefault();
      event.stopPropagation();  // the theme would turn the page
      const cell = event.target, next = cellAt(grid, cell.parentElement.rowIndex + move[0], cell.cellIndex + move[1]);
      if (!next) return;
      cell.tabIndex = -1;
      next.tabIndex = 0;
      next.focus();
    });
  }
})(document.currentScript.parentElement);

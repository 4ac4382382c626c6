(widget => widget.addEventListener("change", event => {
  const element = (tag, text, className = "") => Object.assign(document.createElement(tag), {textContent: text, className});
  const lines = [element("p", `Where each machine ranks the ${event.target.value} ending`, "ec-title")];
  for (const row of widget.querySelectorAll("[data-kind]")) {
    if (!row.classList.toggle("ec-chosen", row.dataset.kind === event.target.value)) continue;
    const {machine, place, of} = row.dataset, line = element("div", "", "ec-rank"), scale = element("span", "", "ec-scale");
    for (let rank = 1; rank <= of; rank++) scale.append(element("i", "", rank === parseInt(place) ? "ec-here" : ""));
    line.append(element("span", machine), scale, element("b", `${place} of ${of}`));
    lines.push(line);
  }
  widget.querySelector("[role=status]").replaceChildren(...lines);
}))(document.currentScript.parentElement);

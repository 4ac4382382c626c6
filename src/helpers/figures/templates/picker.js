(widget => widget.addEventListener("change", event => {
  const says = [];
  for (const row of widget.querySelectorAll("[data-kind]")) {
    if (row.classList.toggle("ec-chosen", row.dataset.kind === event.target.value)) says.push(row.dataset.says);
  }
  widget.querySelector("[role=status]").textContent = `Where your kind of ending ranks. ${says.join("; ")}.`;
}))(document.currentScript.parentElement);

(widget => {
  const tabs = [...widget.querySelectorAll("[role=tab]")], views = [...widget.querySelectorAll("[data-view]")];
  let shown = 0;
  const show = index => {
    shown = (index + views.length) % views.length;
    views.forEach((view, i) => view.hidden = i !== shown);
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", i === shown);
      tab.tabIndex = i === shown ? 0 : -1;
    });
  };
  widget.querySelector("select")?.addEventListener("change", event => show(event.target.selectedIndex));
  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => show(i));
    tab.addEventListener("keydown", event => {
      const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
      if (!step) return;
      event.preventDefault();
      event.stopPropagation();  // the theme would turn the page
      show(shown + step);
      tabs[shown].focus();
    });
  });
})(document.currentScript.parentElement);

// The theme makes wide code reachable by keyboard only some time after the page loads, and wide outputs not at all.
document.addEventListener("DOMContentLoaded", () => {
  for (const block of document.querySelectorAll(".highlight pre, .pst-scrollable-table-container")) block.tabIndex = 0;
});

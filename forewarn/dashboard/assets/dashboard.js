document.addEventListener("click", (event) => {
  if (event.target.id === "print") window.print();
  if (event.target.id === "next" || event.target.id === "previous") {
    document.getElementById("group").scrollIntoView();
  }
});

// The link that was followed is gone, so the keyboard starts again at the top of the new page.
window.addEventListener("hashchange", () => {
  document.getElementById("page").focus({ preventScroll: true });
  window.scrollTo(0, 0);
});

// Plotly does not redraw for paper. With a view box, a chart scales to its column instead.
window.addEventListener("beforeprint", () => {
  for (const chart of document.querySelectorAll(".main-svg")) {
    const [width, height] = ["width", "height"].map((side) => chart.getAttribute(side));
    chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  }
});
window.addEventListener("afterprint", () => {
  for (const chart of document.querySelectorAll(".main-svg")) chart.removeAttribute("viewBox");
});

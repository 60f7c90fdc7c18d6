// Shows how long the last suggestions took to arrive, as the browser measured it.
new PerformanceObserver((list) => {
  const last = list.getEntries().findLast((entry) => entry.name.includes("/_suggest?"));
  if (!last) return;
  const output = document.getElementById("ink-timing");
  output.querySelector("b").textContent = last.duration.toFixed(1);
  output.hidden = false;
}).observe({ type: "resource" });

// The panes, and the live preview, which the server renders as it would for readers.

import { Refusal, ask, fields, form, isComposing, onEdit, onReconnect, say, show } from "./editor-server.js";

const PAUSE = 120;
const frame = form.querySelector("iframe");
const sources = new WeakMap(); // a shown node -> the HTML that it came from
let timer, busy, shown;

function choosePane(name) {
  form.dataset.pane = name;
  for (const tab of form.querySelectorAll(".panes [data-show]")) {
    if (tab.dataset.show === name) tab.setAttribute("aria-current", "true");
    else tab.removeAttribute("aria-current");
  }
  update();
}

// One request at a time: a late reply cannot overtake a newer one, and a slow line gets no queue.
async function update() {
  const page = frame.contentDocument;
  const body = new URLSearchParams(["title", "body", "lang"].map((name) => [name, fields[name].value]));
  const isInView = form.dataset.pane !== "write" && page?.querySelector(".prose");
  if (busy || !isInView || isComposing() || `${body}` === shown) return;
  busy = true;
  try {
    const { html, intro, removed, warnings } = await ask("/render", body);
    page.documentElement.lang = body.get("lang");
    page.querySelector("h1").textContent = body.get("title");
    patch(page.querySelector(".prose"), html);
    fields.summary.placeholder = intro;
    const leftOut = removed.length ? [`${say.sayRemoved} ${removed.join(", ")}`] : [];
    show("removed", [...leftOut, ...warnings].join("\n"));
    shown = `${body}`;
    timer = setTimeout(update);
  } catch (error) {
    shown = undefined;
    if (error instanceof Refusal) show("removed", error.message);
  } finally {
    busy = false;
  }
}

// Replaces only the blocks that changed, so that pictures and players do not flicker.
function patch(container, html) {
  const template = container.ownerDocument.createElement("template");
  template.innerHTML = html;
  const [old, fresh] = [[...container.childNodes], [...template.content.childNodes]];
  for (const node of fresh) sources.set(node, node.outerHTML ?? node.data);
  const same = (end) => old.length && fresh.length && sources.get(old.at(end)) === sources.get(fresh.at(end));
  let next = null;
  while (same(0)) old.shift(), fresh.shift();
  while (same(-1)) (next = old.pop()), fresh.pop();
  for (const node of old) node.remove();
  for (const node of fresh) container.insertBefore(node, next);
}

onEdit(() => {
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE);
});

fields.body.addEventListener("scroll", ({ target }) => {
  const share = target.scrollTop / (target.scrollHeight - target.clientHeight || 1);
  for (const pane of [frame.contentDocument?.scrollingElement, document.getElementById("original")]) {
    if (pane) pane.scrollTop = share * (pane.scrollHeight - pane.clientHeight);
  }
});

for (const button of form.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => choosePane(button.dataset.show));
}
frame.addEventListener("load", update);
onReconnect(update);

const isNarrow = matchMedia("(max-width: 51.99rem)").matches;
choosePane(isNarrow && form.dataset.pane !== "details" ? "write" : form.dataset.pane);

// Small conveniences, asked for by data- attributes. Every page works without them.

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The server acts on a double click once, but the browser would drop the first answer, which may hold a new key.
const DOUBLE_CLICK_MS = 1000;
let sentAt = -Infinity;
window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - sentAt < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});

for (const field of document.querySelectorAll("[data-local-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

on("change", "[data-check-all]", (box) => {
  for (const each of box.form.querySelectorAll(`[name="${box.dataset.checkAll}"]`)) each.checked = box.checked;
});

// An import reads nothing of a repository's history or of its packages, which may be most of a folder.
const NEVER_IMPORTED = /\/(\.git|node_modules)\//;
on("change", "[webkitdirectory]", (input) => {
  const kept = new DataTransfer();
  for (const file of input.files) if (!NEVER_IMPORTED.test(file.webkitRelativePath)) kept.items.add(file);
  if (kept.files.length < input.files.length) input.files = kept.files;
});

on("change", "[data-most-bytes]", (input) => {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const isTooLarge = size > input.dataset.mostBytes || input.files.length > input.dataset.mostFiles;
  input.setCustomValidity(isTooLarge ? input.dataset.tooLarge : "");
  input.reportValidity();
});

on("change", "[data-submit-on-change] :is(select, [type=file])", (field) => field.form.requestSubmit());

on("click", "[data-copy], [data-copy-address]", async (button) => {
  const text = button.dataset.copy ?? new URL(button.dataset.copyAddress, location).href;
  if (!navigator.clipboard) return prompt("", text); // browsers keep the clipboard from plain http
  await navigator.clipboard.writeText(text);
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
});

// Replaces one part of this page with that part of a fresh copy. A later call for a part cancels the earlier.
const refreshing = {};
async function refresh(selector, url) {
  refreshing[selector]?.abort();
  const { signal } = (refreshing[selector] = new AbortController());
  try {
    const headers = { "X-CSRF-Token": document.querySelector("[name=csrf_token]").value };
    const html = await (await fetch(url, { headers, signal })).text();
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector(selector);
    if (fresh) document.querySelector(selector).replaceWith(fresh);
    else location.reload(); // the login has expired
  } catch {
    // Overtaken, or offline: the next keystroke or tick tries again.
  }
}

function searchLive(form, event) {
  if (event.isComposing) return;
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  refresh(form.dataset.live, location.href);
}
on("input", "[data-live]", searchLive);
on("compositionend", "[data-live]", searchLive);

for (const nav of document.querySelectorAll(".rail nav, .tabs")) {
  const current = nav.querySelector("[aria-current]");
  if (current) nav.scrollLeft = current.offsetLeft - nav.clientWidth / 2;
}

while (document.querySelector("[data-refresh]")) {
  await new Promise((resolve) => setTimeout(resolve, 500));
  await refresh(`#${document.querySelector("[data-refresh]").id}`, location.href);
}

// Saves as the author types. Until the server has the text, this browser keeps a copy of it.

import { Refusal, askLoggedIn, fields, form, onEdit, say, setField, show } from "./editor-server.js";

const PAUSE = 1200;
const LONGEST_WAIT = 10000;
const RETRY = 5000;
const NAMES = ["title", "body", "lang", "kind", "path", "tags", "summary", "cover", "publish_at", "subtitle", "author", "link"];

const conflict = document.getElementById("conflict");
const status = document.getElementById("status");
const tab = Math.random().toString(36).slice(2);
const values = () => Object.fromEntries(NAMES.map((name) => [name, fields[name].value]));

let saved = "refused" in form.dataset ? "" : JSON.stringify(values());
let queue = Promise.resolve();
let timer, waitingSince, composing, leaving;
const isSaved = () => JSON.stringify(values()) === saved;

// The copy in this browser. Each tab has its own, so that two cannot overwrite each other here either.

const prefix = () => `inkseek${form.dataset.root}:${"new" in form.dataset ? "new" : form.dataset.id}:`;

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined; // storage is full or turned off; leaving the page then asks first
  }
}

function keepCopy() {
  return withStorage((storage) => {
    if (isSaved()) storage.removeItem(prefix() + tab);
    else storage.setItem(prefix() + tab, JSON.stringify({ basis: fields.basis.value, values: values() }));
    return true;
  });
}

function recoverCopy() {
  const keys = withStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(prefix()))) ?? [];
  const key = keys.find((key) => key !== prefix() + tab);
  const banner = document.getElementById("recovered");
  banner.hidden = true;
  if (!key) return;
  const copy = JSON.parse(localStorage.getItem(key));
  const settle = (restore) => {
    localStorage.removeItem(key);
    if (restore) for (const name of NAMES) setField(name, copy.values[name]);
    recoverCopy();
  };
  const versionOf = (basis) => basis.replace("-auto", "");
  if (JSON.stringify(copy.values) === JSON.stringify(values())) return settle(false);
  if (isSaved() && versionOf(copy.basis) === versionOf(fields.basis.value)) return settle(true);
  banner.hidden = false;
  banner.onclick = ({ target }) => target.value && settle(target.value === "restore");
}

// Saves go one at a time, because each builds on the reply to the one before.

function enqueue(action) {
  clearTimeout(timer);
  waitingSince = undefined;
  queue = queue.then(() => send(action));
}

async function send(action) {
  if (leaving || (action === "autosave" && (isSaved() || composing || !conflict.hidden))) return;
  const sent = values();
  status.textContent = say.saySaving;
  try {
    const body = new URLSearchParams({ ...sent, action, basis: fields.basis.value });
    accept(await askLoggedIn(`/articles/${form.dataset.id}`, body), sent);
  } catch (error) {
    status.textContent = say.sayUnsaved;
    if (error.type === "edit_conflict") conflict.hidden = false;
    else show("problem", error instanceof Refusal ? error.message : say.sayOffline);
    if (!(error instanceof Refusal) || ["unavailable", "storage_full"].includes(error.type)) {
      timer = setTimeout(enqueue, RETRY, "autosave");
    }
  }
}

function accept(reply, sent) {
  saved = JSON.stringify(sent);
  fields.basis.value = reply.basis;
  withStorage((storage) => storage.removeItem(prefix() + tab));
  if ("new" in form.dataset) {
    delete form.dataset.new;
    history.replaceState(null, "", form.getAttribute("action"));
  }
  keepCopy();
  show("problem", reply.problem);
  status.textContent = reply.is_ahead && !reply.problem ? say.sayAhead : say.saySaved;
  if (reply.go_to) {
    leaving = true;
    location.assign(reply.go_to);
  }
}

onEdit(() => {
  composing = false;
  keepCopy();
  if (isSaved()) return;
  status.textContent = say.sayUnsaved;
  waitingSince ??= Date.now();
  clearTimeout(timer);
  timer = setTimeout(enqueue, Math.min(PAUSE, waitingSince + LONGEST_WAIT - Date.now()), "autosave");
});
form.addEventListener("compositionstart", () => (composing = true));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(event.submitter?.value ?? "save");
});
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    enqueue("save");
  }
});
document.addEventListener("visibilitychange", () => document.hidden && enqueue("autosave"));
addEventListener("beforeunload", (event) => isSaved() || keepCopy() || event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());

recoverCopy();

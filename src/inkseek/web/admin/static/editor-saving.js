// Saves as the author types. Until the server has the text, this browser keeps a copy of it.

import { dropCopy, putCopy } from "./editor-copies.js";
import { Refusal, askLoggedIn, badDate, fields, form, isComposing, onEdit, reconnected, say, show, values } from "./editor-server.js";
import { isUploading, uploadsSucceed } from "./editor-uploads.js";

const PAUSE = 1200;
const LONGEST_WAIT = 10000;
const RETRY = 5000;
const SAVES = ["autosave", "save"];
const PUBLISHES = ["publish", "list", "unlist"];

const conflict = document.getElementById("conflict");
const status = document.getElementById("status");

let saved = "refused" in form.dataset ? "" : JSON.stringify(values());
let queue = Promise.resolve();
let sequence = 0;
let notDone = ""; // why the last button did nothing; an automatic save must not clear this
let timer, waitingSince, leaving;

export const isSaved = () => JSON.stringify(values()) === saved;

// Another tab may send the copy, so it is numbered like a request. Gives false if the browser cannot keep it.
function keepCopy() {
  if (isSaved()) return dropCopy();
  const { id } = form.dataset;
  return putCopy({ id, isNew: "new" in form.dataset, basis: fields.basis.value, sequence: ++sequence, values: values() });
}

// Saves go one at a time, because each builds on the reply to the one before.
function enqueue(action, label) {
  clearTimeout(timer);
  waitingSince = undefined;
  queue = queue.then(() => send(action, label));
}

async function send(action, label) {
  if (leaving || (action === "autosave" && (isSaved() || isComposing() || !conflict.hidden))) return;
  const sent = values();
  const body = new URLSearchParams({ ...sent, action, basis: fields.basis.value, sequence: ++sequence });
  if (action === "up_to_date") body.set("shown_original", fields.shown_original.value);
  keepCopy();
  status.textContent = say.saySaving;
  try {
    accept(await askLoggedIn(`/articles/${form.dataset.id}`, body), sent);
  } catch (error) {
    const isRefused = error instanceof Refusal;
    if (!isRefused) saved = ""; // it may have arrived, so what the server holds is no longer known
    status.textContent = isSaved() ? say.saySaved : say.sayUnsaved;
    if (error.type === "edit_conflict") return void (conflict.hidden = false);
    if (!SAVES.includes(action)) notDone = isRefused ? error.message : say.sayUnconfirmed.replace("{action}", label);
    show("problem", isRefused ? error.message : notDone || say.sayOffline);
    if (!isRefused || !SAVES.includes(action) || ["unavailable", "storage_full"].includes(error.type)) {
      timer = setTimeout(enqueue, RETRY, "autosave");
    }
  }
}

function accept(reply, sent) {
  if (!saved) reconnected();
  saved = JSON.stringify(sent);
  fields.basis.value = reply.basis;
  if ("new" in form.dataset) {
    delete form.dataset.new;
    history.replaceState(null, "", form.getAttribute("action"));
  }
  keepCopy();
  show("problem", notDone || reply.problem || (badDate() ? say.sayBadDate : ""));
  status.textContent = !isSaved() ? say.sayUnsaved : reply.is_ahead && reply.state !== "draft" ? say.sayAhead : say.saySaved;
  // A button whose reply was lost may have done its work after all.
  const destination = reply.go_to || (notDone && reply.state !== form.dataset.state && form.getAttribute("action"));
  if (destination) {
    leaving = true;
    location.assign(destination);
  }
}

function refuse(reason) {
  show("problem", (notDone = reason));
}

async function press(action, label) {
  notDone = "";
  if (PUBLISHES.includes(action) && badDate()) {
    form.querySelector("[data-show=details]").click();
    badDate().focus();
    return show("problem", say.sayBadDate);
  }
  // Any button but Save leaves the page, which would cut an upload short.
  if (action === "save" || (await uploadsSucceed())) enqueue(action, label);
  else refuse(say.sayUploadStopped.replace("{action}", label));
}

onEdit(() => {
  keepCopy();
  if (isSaved()) return;
  if (saved) notDone = "";
  status.textContent = say.sayUnsaved;
  waitingSince ??= Date.now();
  clearTimeout(timer);
  timer = setTimeout(enqueue, Math.min(PAUSE, waitingSince + LONGEST_WAIT - Date.now()), "autosave");
});

form.noValidate = true; // the browser cannot point at a field in a hidden pane, and then says nothing
form.addEventListener("submit", (event) => {
  event.preventDefault();
  press(event.submitter?.value ?? "save", event.submitter?.textContent);
});
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    press("save");
  }
});
document.addEventListener("visibilitychange", () => document.hidden && enqueue("autosave"));
addEventListener("beforeunload", (event) => (isUploading() || !(keepCopy() || isSaved())) && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());

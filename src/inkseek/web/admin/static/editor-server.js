// The editor's form, and its line to the server.

export const form = document.getElementById("editor");
export const fields = form.elements;
export const say = form.dataset;
const admin = `${form.dataset.root}/admin`;

export class Refusal extends Error {
  constructor({ type, reason }) {
    super(reason);
    this.type = type;
  }
}

export function show(id, text) {
  Object.assign(document.getElementById(id), { textContent: text, hidden: !text });
}

// Calls `handle` when a field changes, but never with half-composed input.
export function onEdit(handle) {
  form.addEventListener("input", (event) => event.isComposing || handle());
  form.addEventListener("compositionend", handle);
}

// Calls `handle` when the server answers again, after a new login or a failed request.
export const onReconnect = (handle) => form.addEventListener("reconnect", handle);
export const reconnected = () => form.dispatchEvent(new Event("reconnect"));

let composing = false;
form.addEventListener("compositionstart", () => (composing = true));
for (const type of ["compositionend", "focusout"]) form.addEventListener(type, () => (composing = false), { capture: true });
export const isComposing = () => composing;

// Changing the text under an input method would cut its work short.
export async function composed() {
  while (composing) await new Promise((resolve) => setTimeout(resolve, 100));
}

const NAMES = form.dataset.names.split(" ");
const control = (name) => [...form.querySelectorAll(`[name=${name}]`)].at(-1); // a checkbox follows a hidden field
export const badDate = () => form.querySelector("[type=datetime-local]:invalid");

// The article's fields. A half-filled date is left out, so that the server keeps the one it has.
export function values() {
  const valid = NAMES.map(control).filter((each) => each.validity.valid);
  return Object.fromEntries(valid.map((each) => [each.name, each.type !== "checkbox" || each.checked ? each.value : ""]));
}

export function setField(name, value) {
  const field = control(name);
  field[field.type === "checkbox" ? "checked" : "value"] = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export async function ask(path, body) {
  const headers = { Accept: "application/json", "X-CSRF-Token": fields.csrf_token.value };
  const response = await fetch(admin + path, { method: body ? "POST" : "GET", body, headers });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  if (reply.error) throw new Refusal(reply.error);
  if (response.status === 413) throw new Refusal({ type: "too_large", reason: say.sayTooLarge });
  throw new Error(response.statusText); // a proxy's own page
}

// Like `ask`, but if the login has expired it waits for a new one, and then carries on.
export async function askLoggedIn(path, body) {
  try {
    return await ask(path, body);
  } catch (error) {
    if (!["unauthorized", "forbidden"].includes(error.type)) throw error;
    if (!(await renewToken()) && !(await logInAgain())) throw error;
    reconnected();
    return ask(path, body);
  }
}

async function renewToken() {
  const session = await ask("/session");
  fields.csrf_token.value = session.csrf_token;
  return session.logged_in;
}

const dialog = document.getElementById("renew");

function logInAgain() {
  if (!dialog.open) {
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const problem = dialog.querySelector("[role=alert]");
  try {
    await renewToken();
    fields.csrf_token.value = (await ask("/login", new URLSearchParams(new FormData(event.target)))).csrf_token;
    event.target.reset();
    problem.hidden = true;
    dialog.close("logged in");
  } catch (error) {
    Object.assign(problem, { textContent: error instanceof Refusal ? error.message : say.sayOffline, hidden: false });
  }
});

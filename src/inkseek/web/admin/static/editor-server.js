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

export function setField(name, value) {
  fields[name].value = value;
  fields[name].dispatchEvent(new Event("input", { bubbles: true }));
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
    return ask(path, body);
  }
}

export async function upload(file) {
  if (file.size > form.dataset.uploadBytes) throw new Refusal({ reason: `${file.name}: ${say.sayTooLarge}` });
  const body = new FormData();
  body.append("file", file);
  return (await askLoggedIn("/media", body)).files[0];
}

export function showUploadProblem(error) {
  show("upload-problem", error instanceof Refusal ? error.message : say.sayUploadFailed);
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

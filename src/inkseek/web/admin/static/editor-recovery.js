// Brings back text that a closed tab never saved.

import { dropCopy, leftCopies } from "./editor-copies.js";
import { isSaved } from "./editor-saving.js";
import { askLoggedIn, fields, form, say, setField, values } from "./editor-server.js";

const banner = document.getElementById("recovered");
const isBlank = () => "new" in form.dataset && isSaved();
const textOf = (basis) => basis.split("-", 2).join(); // the third part names the tab

// A copy goes straight back if nothing was saved since it was made. Otherwise the author sees it, and chooses.
function offerCopy() {
  const copy = leftCopies().find(({ id }) => id === form.dataset.id || (id === "new" && isBlank()));
  banner.hidden = true;
  if (!copy) return;
  const present = values();
  const changes = Object.entries(copy.values).filter(([name, value]) => value !== present[name]);
  const settle = (restore) => {
    dropCopy(copy.key);
    if (restore) for (const [name, value] of changes) setField(name, value);
    offerCopy();
  };
  if (!changes.length || (isSaved() && textOf(copy.basis) === textOf(fields.basis.value))) return settle(true);
  banner.querySelector("pre").textContent = changes.map(([, value]) => value).join("\n\n");
  banner.hidden = false;
  banner.onclick = ({ target }) => target.value && settle(target.value === "restore");
}

// An article that was left before its first reply is saved under the id that it had. So it is never made
// twice, whether or not that first save arrived.
async function saveLeftArticles() {
  const created = [];
  for (const { key, id, basis, sequence, values } of leftCopies().filter((copy) => copy.isNew)) {
    const body = new URLSearchParams({ ...values, action: "autosave", basis, sequence });
    const reply = await askLoggedIn(`/articles/${id}`, body).catch(() => null);
    if (reply) dropCopy(key); // otherwise it waits for the next visit, here or in that article's editor
    if (reply?.created) created.push({ href: `${form.dataset.root}/admin/articles/${id}`, textContent: values.title || say.sayUntitled });
  }
  if (created.length === 1 && isBlank()) return location.replace(created[0].href);
  const notice = document.getElementById("rescued");
  notice.append(say.sayRescued, ...created.map((link) => Object.assign(document.createElement("a"), link)));
  notice.hidden = !created.length;
}

offerCopy();
if ("new" in form.dataset) saveLeftArticles();

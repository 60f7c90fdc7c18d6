// This browser's copies of text that the server has not confirmed. Each tab keeps its own.

import { form } from "./editor-server.js";

const PREFIX = `inkseek${form.dataset.root}:`;
const ownKey = `${PREFIX}${form.dataset.id}:${Math.random().toString(36).slice(2)}`;

// Gives false if storage is full or turned off.
function withStorage(use) {
  try {
    return use(localStorage) ?? true;
  } catch {
    return false;
  }
}

export const putCopy = (copy) => withStorage((storage) => storage.setItem(ownKey, JSON.stringify(copy)));
export const dropCopy = (key = ownKey) => withStorage((storage) => storage.removeItem(key));

// The copies that other tabs have left. A key is `inkseek:ARTICLE:TAB`.
export function leftCopies() {
  const keys = withStorage(Object.keys) || [];
  return keys
    .filter((key) => key !== ownKey && key.startsWith(PREFIX) && key.slice(PREFIX.length).includes(":"))
    .map((key) => ({ key, id: key.slice(PREFIX.length).split(":")[0], ...withStorage((storage) => JSON.parse(storage[key])) }))
    .filter((copy) => copy.values);
}

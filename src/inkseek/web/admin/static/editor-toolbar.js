// Formatting buttons. The text stays a plain textarea, so input methods, spelling and undo are the browser's own.

import { form } from "./editor-server.js";
import { gap, selected, text, type } from "./editor-text.js";

// Bold and italic share their mark: one star is italic, two are bold, and three are both.
function isWrapped(start, end, before, after) {
  const [head, tail] = [text.value.slice(0, start), text.value.slice(end)];
  if (!head.endsWith(before) || !tail.startsWith(after)) return false;
  const stars = Math.min(head.slice(-3).match(/\**$/)[0].length, tail.match(/^\*{0,3}/)[0].length);
  return before !== "*" || stars !== 2;
}

function wrap(before, after = before) {
  const start = text.selectionStart + selected().search(/\S|$/);
  const inside = selected().trim();
  const end = start + inside.length;
  const unwraps = isWrapped(start, end, before, after);
  if (unwraps) type(inside, start - before.length, end + after.length);
  else type(before + inside + after, start, end);
  const from = unwraps ? start - before.length : start + before.length;
  text.setSelectionRange(from, from + inside.length);
}

function markLines(pattern, mark) {
  const start = text.value.slice(0, text.selectionStart).lastIndexOf("\n") + 1;
  const end = `${text.value}\n`.indexOf("\n", text.selectionEnd - (selected().endsWith("\n") ? 1 : 0));
  const lines = text.value.slice(start, end).split("\n");
  const isMarked = lines.every((line) => pattern.test(line));
  type(lines.map((line, n) => (isMarked ? "" : mark(n + 1)) + line.replace(pattern, "")).join("\n"), start, end);
}

const isBlock = () => selected().includes("\n") || (!selected() && gap() !== "\n\n");

const TOOLS = {
  heading: () => markLines(/^#+ /, () => "## "),
  bold: () => wrap("**"),
  italic: () => wrap("*"),
  link() {
    wrap("[", "](https://)");
    if (selected()) text.setSelectionRange(text.selectionEnd + 2, text.selectionEnd + 10);
  },
  media: () => document.getElementById("attachments").click(),
  quote: () => markLines(/^> ?/, () => "> "),
  code: () => (isBlock() ? wrap("```\n", "\n```") : wrap("`")),
  list: () => markLines(/^[-*+] /, () => "- "),
  numbers: () => markLines(/^\d+\. /, (n) => `${n}. `),
  table: () => type(`${gap()}| A | B |\n| --- | --- |\n|  |  |\n`, text.selectionEnd),
  formula: () => (isBlock() ? wrap("$$\n", "\n$$") : wrap("$")),
};

for (const button of form.querySelectorAll("[data-tool]")) {
  button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps a phone's keyboard up
  button.addEventListener("click", TOOLS[button.dataset.tool]);
}

text.addEventListener("keydown", (event) => {
  if (event.isComposing || !(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
  const button = [...form.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});

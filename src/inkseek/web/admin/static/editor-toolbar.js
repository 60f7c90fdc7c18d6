// Formatting buttons, and files that are pasted, dropped or chosen. The text stays a plain textarea,
// so input methods, spelling and undo are the browser's own.

import { fields, form, say, show, showUploadProblem, upload } from "./editor-server.js";

const text = fields.body;
const selected = () => text.value.slice(text.selectionStart, text.selectionEnd);

function type(replacement, start = text.selectionStart, end = text.selectionEnd) {
  text.focus();
  text.setSelectionRange(start, end);
  // Only this old command keeps the undo history.
  if (!document.execCommand(replacement ? "insertText" : "delete", false, replacement)) {
    text.setRangeText(replacement, start, end, "end");
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function wrap(before, after = before) {
  const start = text.selectionStart + selected().search(/\S|$/);
  const inside = selected().trim();
  const end = start + inside.length;
  const isWrapped = text.value.slice(0, start).endsWith(before) && text.value.startsWith(after, end);
  if (isWrapped) type(inside, start - before.length, end + after.length);
  else type(before + inside + after, start, end);
  const from = isWrapped ? start - before.length : start + before.length;
  text.setSelectionRange(from, from + inside.length);
}

function markLines(pattern, mark) {
  const start = text.value.slice(0, text.selectionStart).lastIndexOf("\n") + 1;
  const end = `${text.value}\n`.indexOf("\n", text.selectionEnd - (selected().endsWith("\n") ? 1 : 0));
  const lines = text.value.slice(start, end).split("\n");
  const isMarked = lines.every((line) => pattern.test(line));
  type(lines.map((line, n) => (isMarked ? "" : mark(n + 1)) + line.replace(pattern, "")).join("\n"), start, end);
}

// The line breaks that make what is typed at the cursor a paragraph of its own.
function gap() {
  const before = text.value.slice(0, text.selectionStart);
  return !before || before.endsWith("\n\n") ? "" : before.endsWith("\n") ? "\n" : "\n\n";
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

// Files

let uploads = 0;
let composed = Promise.resolve();
text.addEventListener("compositionstart", () => {
  composed = new Promise((resolve) => text.addEventListener("compositionend", resolve, { once: true }));
});

function markdownFor({ url, name, type }) {
  if (type.startsWith("image/")) return `![](${url})`;
  const [player] = type.match(/^(video|audio)/) ?? [];
  return player ? `<${player} src="${url}" controls></${player}>` : `[${name}](${url})`;
}

// The author may type on meanwhile, so a marker holds each file's place. As a comment, it shows to no reader.
async function attach(files) {
  show("upload-problem", "");
  const markers = files.map(() => `<!-- ${say.sayUploading} ${++uploads} -->`);
  type(`${gap()}${markers.join("\n\n")}\n\n`, text.selectionEnd);
  for (const [index, file] of files.entries()) {
    const markdown = await upload(file).then(markdownFor, showUploadProblem);
    await composed;
    const start = text.value.indexOf(markers[index]);
    if (start < 0) continue;
    const end = start + markers[index].length;
    const spare = !markdown && text.value.startsWith("\n\n", end) ? 2 : 0;
    text.setRangeText(markdown ?? "", start, end + spare, "preserve");
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function take(event, transfer) {
  text.classList.remove("dropping");
  // Word and Excel put a picture of the copied text beside the text itself.
  const isText = event.type === "paste" && transfer.types.includes("text/html") && transfer.getData("text/plain").trim();
  if (transfer.files.length && !isText) {
    event.preventDefault();
    attach([...transfer.files]);
  }
}

text.addEventListener("paste", (event) => take(event, event.clipboardData));
text.addEventListener("drop", (event) => take(event, event.dataTransfer));
text.addEventListener("dragleave", () => text.classList.remove("dropping"));
text.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) {
    event.preventDefault();
    text.classList.add("dropping");
  }
});
document.getElementById("attachments").addEventListener("change", ({ target }) => {
  attach([...target.files]);
  target.value = "";
});

// Files that are pasted, dropped or chosen, for the text or as its cover.

import { Refusal, askLoggedIn, composed, form, say, show } from "./editor-server.js";
import { gap, insert, text } from "./editor-text.js";

const waiting = []; // the files not yet sent or placed, in order
let problems = [];
let queue = Promise.resolve();

export const isUploading = () => waiting.length > 0;

// Waits for the uploads under way, and says whether all of them arrived.
export async function uploadsSucceed() {
  const known = problems.length;
  while (isUploading()) await queue;
  return problems.length === known;
}

// Sends a file after those before it, and gives the stored file to `use`. A failure stops no other file.
export function upload(file, use) {
  if (!isUploading()) problems = [];
  waiting.push(file);
  report();
  queue = queue.then(async () => {
    try {
      await use(await send(file));
    } catch (error) {
      const reason = error instanceof Refusal ? error.message : say.sayUploadFailed;
      problems.push(reason.includes(file.name) ? reason : `${file.name}: ${reason}`);
    }
    waiting.shift();
    report();
  });
  return queue;
}

async function send(file) {
  if (file.size > form.dataset.uploadBytes) throw new Refusal({ reason: say.sayTooLarge });
  const body = new FormData();
  body.append("file", file);
  return (await askLoggedIn("/media", body)).files[0];
}

function report() {
  show("uploading", isUploading() ? `${say.sayUploading} ${waiting.map((file) => file.name).join(", ")}` : "");
  show("upload-problem", problems.join("\n"));
}

function markdownFor({ url, name, type }) {
  if (type.startsWith("image/")) return `![](${url})`;
  const [player] = type.match(/^(video|audio)/) ?? [];
  return player ? `<${player} src="${url}" controls></${player}>` : `[${name.replace(/[[\]\\]/g, "\\$&")}](${url})`;
}

// A position in the text that keeps its place while the author types on.
function bookmark() {
  let known = text.value;
  const mark = { at: text.selectionEnd, release: () => text.removeEventListener("input", follow) };
  function follow() {
    let same = 0;
    while (same < mark.at && known[same] === text.value[same]) same++;
    if (same < mark.at) mark.at = Math.max(same, mark.at + text.value.length - known.length);
    known = text.value;
  }
  text.addEventListener("input", follow);
  return mark;
}

async function attach(files) {
  const mark = bookmark();
  async function place(stored) {
    await composed();
    const addition = `${gap(mark.at)}${markdownFor(stored)}\n\n`;
    const end = mark.at + addition.length;
    insert(addition, mark.at);
    mark.at = end;
  }
  await Promise.all(files.map((file) => upload(file, place)));
  mark.release();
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

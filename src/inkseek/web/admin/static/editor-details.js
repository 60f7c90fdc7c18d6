// The fields beside the text: address, cover, date and language.

import { ask, askLoggedIn, fields, form, onEdit, say, setField, show } from "./editor-server.js";
import { upload } from "./editor-uploads.js";

const PAUSE = 400;
const publish = document.getElementById("publish");
const publishNow = publish?.textContent;
const cover = document.getElementById("cover-picture");
const coverFile = document.getElementById("cover-file");
let guessesLanguage = "new" in form.dataset;

const slugOfTitle = () => `/articles/slug?${new URLSearchParams({ title: fields.title.value, id: form.dataset.id })}`;

// An empty address shows the one that publishing would make.
async function showMadeAddress() {
  const asked = slugOfTitle();
  const reply = await ask(asked).catch(() => null);
  if (reply && asked === slugOfTitle()) fields.path.placeholder = reply.path || `/result/${form.dataset.id}`;
}
if ("makesAddress" in form.dataset && form.dataset.state === "draft") {
  let timer;
  fields.title.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(showMadeAddress, PAUSE);
  });
  if (fields.title.value) showMadeAddress();
}

document.getElementById("offer-address").addEventListener("click", () => {
  askLoggedIn(slugOfTitle()).then(
    ({ path }) => setField("path", path),
    () => show("problem", say.sayOffline),
  );
});

document.getElementById("choose-cover").addEventListener("click", () => coverFile.click());
coverFile.addEventListener("change", () => {
  for (const file of coverFile.files) upload(file, ({ url }) => setField("cover", url));
  coverFile.value = "";
});
cover.addEventListener("load", () => (cover.hidden = false));

// A new article follows the script that it is written in, until the author chooses.
fields.lang.addEventListener("input", (event) => event.isTrusted && (guessesLanguage = false));
const firstLanguage = fields.lang.value;
const NOT_PROSE = /```[^]*?(?:```|$)|`[^`]*`|\]\([^)]*\)|<[^>]*>|https?:[!-~]*/g;

function guessLanguage() {
  const sample = `${fields.title.value} ${fields.body.value.slice(0, 2000)}`.replace(NOT_PROSE, "");
  const count = (pattern) => sample.match(pattern)?.length ?? 0;
  const isChinese = count(/\p{Script=Han}/gu) > count(/[a-z]+/gi) && !count(/\p{Script=Hiragana}/gu);
  const codes = [...fields.lang.options].map((option) => option.value);
  const fitting = [firstLanguage, ...codes].find((code) => code.startsWith("zh") === isChinese);
  if (sample.trim() && fitting) fields.lang.value = fitting;
}

function reflect() {
  if (guessesLanguage) guessLanguage();
  fields.title.lang = fields.body.lang = fields.lang.value;
  for (const button of form.querySelectorAll("[data-translate]")) {
    button.hidden = button.dataset.translate === fields.lang.value;
  }
  const now = new Date().toLocaleString("sv", { timeZone: form.dataset.zone }).replace(" ", "T");
  if (publish) publish.textContent = fields.publish_at.value > now ? publish.dataset.later : publishNow;

  const address = fields.cover.value.replace(/^\/(?!\/)/, `${form.dataset.root}/`);
  if (address !== (cover.getAttribute("src") ?? "")) {
    cover.hidden = true;
    if (/^(\/|https:)/.test(address)) cover.src = address;
    else cover.removeAttribute("src");
  }
}

onEdit(reflect);
reflect();

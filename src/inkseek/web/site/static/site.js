// The light and dark switch, the folding menu, copy buttons and enlarged pictures. Pages read well without it.
(() => {
  const words = document.currentScript.dataset;
  const html = document.documentElement;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  html.classList.add("scripted");

  // Light and dark. The choice is kept in the browser's own storage, and never sent anywhere.

  const KEY = "inkseek-scheme";
  const SCHEME_TEST = /\(\s*prefers-color-scheme:\s*(light|dark)\s*\)/g;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const asWritten = new Map();
  const system = () => (systemIsDark.matches ? "dark" : "light");
  const unlessRefused = (action) => { try { return action(); } catch { return null; } };
  let chosen = unlessRefused(() => localStorage.getItem(KEY));

  // Rewriting the media queries makes every style sheet follow the switch, a theme's own included.
  function applyScheme() {
    const scheme = chosen ?? system();
    const rewrite = (owner, property) => {
      if (!asWritten.has(owner)) asWritten.set(owner, owner[property]);
      const query = asWritten.get(owner);
      const forced = query.replace(SCHEME_TEST, (_, wanted) => (wanted === scheme ? "(min-width: 0)" : "(max-width: 0)"));
      if (forced !== query) owner[property] = chosen ? forced : query;
    };
    const visit = (owner) => {
      if (owner.media) rewrite(owner.media, "mediaText");
      for (const rule of unlessRefused(() => owner.cssRules) ?? []) visit(rule);
    };
    if (chosen || asWritten.size) {
      [...document.styleSheets].forEach(visit);
      all("source[media]").forEach((source) => rewrite(source, "media"));
    }
    html.style.colorScheme = chosen ?? "";
    html.dataset.scheme = scheme;
    all(".scheme-switch").forEach((button) => button.setAttribute("aria-pressed", scheme === "dark"));
  }

  function switchScheme() {
    const other = html.dataset.scheme === "dark" ? "light" : "dark";
    chosen = other === system() ? null : other; // back at the system's, it follows the system again
    unlessRefused(() => (chosen ? localStorage.setItem(KEY, chosen) : localStorage.removeItem(KEY)));
    applyScheme();
  }

  function rereadScheme() {
    chosen = unlessRefused(() => localStorage.getItem(KEY));
    applyScheme();
  }

  applyScheme();
  systemIsDark.addEventListener("change", applyScheme);
  addEventListener("storage", rereadScheme);
  addEventListener("pageshow", (event) => event.persisted && rereadScheme());

  // Code

  async function copy(button) {
    const code = button.parentElement.querySelector("code");
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(code.textContent.replace(/\n$/, ""));
    } else { // a page that is served without HTTPS has no such API
      getSelection().selectAllChildren(code);
      document.execCommand("copy");
      getSelection().removeAllRanges();
    }
    button.textContent = words.copied;
    setTimeout(() => (button.textContent = words.copy), 2000);
  }

  // Pictures

  const SMALLEST_ENLARGED = 100; // anything narrower is an icon
  const PICTURE_FILE = /\.(avif|gif|jpe?g|png|svg|webp)$/i;

  function offerEnlarging(picture) {
    const link = picture.closest("a");
    if (picture.naturalWidth < SMALLEST_ENLARGED) return;
    if (link && (link.origin !== location.origin || !PICTURE_FILE.test(link.pathname))) return;
    picture.classList.add("enlargeable");
    if (link) return;
    Object.assign(picture, { tabIndex: 0, role: "button", ariaLabel: `${words.enlarge} ${picture.alt}` });
  }

  function enlarge(first) {
    const pictures = all(".enlargeable").filter((each) => each.offsetWidth && !each.closest("details:not([open])"));
    const [dialog, image, caption] = [make("dialog", { className: "lightbox" }), make("img"), make("p")];
    let shown = pictures.indexOf(first);
    const show = (step) => {
      shown = (shown + step + pictures.length) % pictures.length;
      const picture = pictures[shown];
      Object.assign(image, { src: picture.closest("a")?.href ?? picture.src, alt: picture.alt });
      dialog.classList.toggle("diagram", Boolean(picture.closest(".diagram")));
      caption.textContent = picture.closest("figure")?.querySelector("figcaption")?.textContent ?? picture.title;
    };
    dialog.append(make("button", { textContent: "×", ariaLabel: words.close }), image, caption);
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    dialog.addEventListener("keydown", ({ key }) => show({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
    show(0);
    document.body.append(dialog);
    dialog.showModal();
  }

  addEventListener("DOMContentLoaded", () => {
    applyScheme();
    for (const block of all(".code-block")) {
      block.append(make("button", { className: "copy", textContent: words.copy, ariaLive: "polite" }));
    }
    for (const picture of all(".story .prose img")) {
      picture.addEventListener("load", () => offerEnlarging(picture));
      if (picture.complete) offerEnlarging(picture);
    }
  });

  const ACTIONS = {
    ".scheme-switch": switchScheme,
    ".menu-switch": (button) => button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true"),
    ".code-block > .copy": copy,
    ".enlargeable": enlarge,
    ".tabs > [open] > summary": () => {}, // the open tab stays open
  };
  addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    for (const [selector, action] of Object.entries(ACTIONS)) {
      const element = event.target.closest(selector);
      if (!element) continue;
      event.preventDefault();
      return action(element);
    }
  });
  addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(".enlargeable")) return;
    event.preventDefault();
    enlarge(event.target);
  });
})();

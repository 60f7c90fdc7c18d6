// Inkseek's search box, <inkseek-search>: an ARIA combobox over one collection's suggestions.
// A script tag with data-collection puts one in its own place; its data-* become the box's attributes.
(() => {
  const script = document.currentScript;
  const server = new URL("..", script.src);
  const mount = server.pathname.slice(0, -1);
  const baseUrl = ""; // the server writes the site's base_url here

  const words = {
    en: {
      search: "Search", found: "Results: ", none: "No results", corrected: "Showing results for ", loose: "Close match",
      failed: "Search is unavailable", keyless: "This search needs a key", 400: "This cannot be searched for",
      401: "The search key is wrong or has been revoked", 403: "The search key is for another collection",
      404: "There is no such collection", 429: "Too many searches. Wait a moment",
    },
    zh: {
      search: "搜索", found: "结果：", none: "没有结果", corrected: "已改为搜索 ", loose: "相近结果",
      failed: "搜索暂时不可用", keyless: "这个搜索需要密钥", 400: "无法搜索这些内容",
      401: "搜索密钥有误或已被撤销", 403: "搜索密钥不适用于这个集合",
      404: "没有这个集合", 429: "搜索太频繁，请稍后再试",
    },
  };

  // Inside :where(), so that any rule of the host page wins.
  const styles = `
    :where(inkseek-search) {
      --back: var(--inkseek-background, Canvas);
      --text: var(--inkseek-text, CanvasText);
      --faded: var(--inkseek-faded, color-mix(in srgb, var(--text) 65%, var(--back)));
      --line: var(--inkseek-border, #8886);
      --tint: var(--inkseek-accent, #c8452b);
      --round: var(--inkseek-radius, 8px);
      display: block; position: relative;
    }
    :where(inkseek-search input) {
      box-sizing: border-box; width: 100%; padding: .45em .9em; font: inherit;
      border: 1px solid var(--line); border-radius: var(--round); background: var(--back); color: var(--text);
    }
    :where(.inkseek-popup) {
      position: absolute; z-index: 1000; top: calc(100% + 6px); inset-inline-end: 0; box-sizing: border-box;
      width: var(--inkseek-list-width, 100%); padding: 5px; text-align: start;
      border: 1px solid var(--line); border-radius: var(--round); background: var(--back); color: var(--text);
      box-shadow: 0 8px 24px #0002; font-size: .925em; line-height: 1.4;
    }
    :where(.inkseek-popup [role=listbox]) { max-height: 70vh; overflow-y: auto; }
    :where(.inkseek-option, .inkseek-note) { padding: .5em .7em; border-radius: calc(var(--round) - 3px); }
    .inkseek-option { display: block; color: inherit; text-decoration: none; cursor: pointer; overflow-wrap: anywhere; }
    .inkseek-option:is(:hover, [aria-selected=true]) { background: color-mix(in srgb, var(--tint) 12%, var(--back)); }
    .inkseek-option[aria-selected=true] { outline: 2px solid transparent; }
    .inkseek-option mark { padding: 0; background: none; color: var(--tint); font-weight: 600; }
    :where(.inkseek-option small, .inkseek-note) { display: block; color: var(--faded); }
    :where(.inkseek-label) { margin-inline-start: .6em; color: var(--faded); font-size: .8em; white-space: nowrap; }
    .inkseek-status { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }`;

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const valueAt = (source, path) => source[path] ?? path.split(".").reduce((part, key) => part?.[key], source);
  const placeholders = /\{(\+?)([^{}]+)\}/g;
  const languageName = (tag) => {
    try {
      return new Intl.DisplayNames([tag], { type: "language" }).of(tag);
    } catch {
      return tag;
    }
  };
  let boxes = 0;

  class SearchBox extends HTMLElement {
    items = [];
    active = -1;
    asked = 0; // requests so far
    shown = 0; // the last of them whose reply was shown, or came too late

    connectedCallback() {
      // While the page is being parsed, an input written inside this element is not there yet.
      if (document.readyState == "loading") addEventListener("DOMContentLoaded", () => this.start());
      else this.start();
    }

    start() {
      if (this.input) return;
      this.language = this.closest("[lang]")?.lang ?? "";
      this.words = words[this.language.slice(0, 2).toLowerCase()] ?? words.en;
      const label = this.getAttribute("placeholder") ?? this.words.search;
      const input = (this.input =
        this.querySelector("input") ??
        this.appendChild(make("input", { type: "search", placeholder: label, ariaLabel: label })));
      this.list = make("div", { id: `inkseek-list-${++boxes}`, role: "listbox", ariaLabel: label, tabIndex: -1 });
      this.note = make("div", { className: "inkseek-note" });
      this.popup = make("div", { className: "inkseek-popup" }, this.note, this.list);
      this.status = make("div", { className: "inkseek-status", role: "status" });
      this.append(this.popup, this.status);

      Object.assign(input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off", spellcheck: false });
      input.setAttribute("aria-controls", this.list.id);
      input.addEventListener("input", () => this.suggest());
      input.addEventListener("compositionend", () => input.value != this.text && this.suggest());
      input.addEventListener("click", () => this.popup.hidden && this.suggest());
      input.addEventListener("keydown", (event) => this.press(event));
      input.addEventListener("blur", () => this.close());
      this.popup.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
      this.close();
      if (document.activeElement == input) this.suggest();
    }

    get collection() {
      return this.getAttribute("collection") || "articles";
    }

    get isSite() {
      return this.collection == "articles";
    }

    get link() {
      return this.getAttribute("link") ?? (this.isSite ? `${baseUrl || server.origin + mount}{+url}` : "");
    }

    get detail() {
      return this.getAttribute("detail") ?? "";
    }

    // The fields that the templates name, but for those that every suggestion has.
    get fields() {
      const names = [...(this.link + this.detail).matchAll(placeholders)].map((match) => match[2]);
      return [...new Set(names)].filter((name) => name != "id" && !(name == "url" && this.isSite));
    }

    suggest(search = "fill") {
      const parameters = this.isSite ? { search, lang: this.language } : {};
      if (this.fields.length) parameters.fields = this.fields;
      this.ask("_suggest", parameters, search == "only", (reply) =>
        reply.suggestions.map((item) => ({ ...item, fields: { url: item.url, ...item.fields } })));
    }

    search() {
      if (this.isSite) return this.suggest("only");
      this.ask("_search", {}, true, (reply) =>
        reply.hits.hits.map(({ _id: id, _source: fields = {}, _loose: loose, highlight: marked = {} }) => {
          const name = [this.getAttribute("title-field"), "title", "name", "text", "word", ...Object.keys(fields)]
            .find((name) => name && valueAt(fields, name) != null);
          const { [name]: title, ...others } = marked;
          const text = String(name ? valueAt(fields, name) : id);
          return { id, text, fields, loose, highlight: title?.[0], snippet: (others.body ?? Object.values(others)[0])?.[0] };
        }));
    }

    async ask(endpoint, parameters, isSearch, read) {
      const q = (this.text = this.input.value).trimStart();
      if (!q) return this.close();
      this.select(-1);
      const turn = ++this.asked;
      const query = new URLSearchParams({ q, size: this.getAttribute("size") ?? 8, ...parameters });
      for (const filter of this.getAttribute("filter")?.match(/[^|]+/g) ?? []) query.append("filter", filter);
      for (const name of ["where", "near", "radius"]) if (this.getAttribute(name)) query.set(name, this.getAttribute(name));
      const key = this.getAttribute("key");
      let items = [], note, response;
      try {
        response = await fetch(`${server}api/${encodeURIComponent(this.collection)}/${endpoint}?${query}`, {
          credentials: "omit",
          headers: key ? { Authorization: `Bearer ${key}` } : {},
        });
        const reply = await response.json();
        if (!response.ok) throw new Error(reply.error.reason);
        items = read(reply);
        if (items.length) note = reply.did_you_mean ? this.words.corrected + reply.did_you_mean : "";
        else note = isSearch ? this.words.none : "";
      } catch (error) {
        console.warn("Inkseek:", error.message);
        note = this.words[response?.status == 401 && !key ? "keyless" : response?.status] ?? this.words.failed;
      }
      // On a slow line, typing is always ahead of the replies. Each is shown, unless a later one has been.
      if (turn <= this.shown) return;
      this.shown = turn;
      this.show(items, note);
    }

    show(items, note) {
      // The reader may be about to press Enter, so the chosen row stays, even if the new list lacks it.
      const chosen = this.items[this.active];
      if (chosen && !items.some((item) => item.id == chosen.id)) items.splice(this.active, 0, chosen);
      this.items = items;
      this.list.replaceChildren(...items.map((item, index) => this.option(item, index)));
      this.list.hidden = !items.length;
      this.note.textContent = note;
      this.note.style.display = note ? "" : "none";
      this.popup.hidden = !items.length && !note;
      this.input.ariaExpanded = items.length > 0;
      this.status.textContent = [note, items.length && this.words.found + items.length].filter(Boolean).join(". ");
      this.select(items.findIndex((item) => item.id == chosen?.id));
    }

    close() {
      this.shown = this.asked;
      this.active = -1;
      this.show([], "");
    }

    // What sets a result apart from the others, or from what was asked for.
    labels({ id, text, lang, date, loose }) {
      const isForeign = lang && this.language && lang.split("-")[0] != this.language.toLowerCase().split(/[-_]/)[0];
      const hasTwin = this.items.some((other) => other.id != id && other.text == text && other.lang == lang);
      return [isForeign && languageName(lang), hasTwin && date, loose && this.words.loose].filter(Boolean);
    }

    option(item, index) {
      const option = make("a", { id: `${this.list.id}-${index}`, className: "inkseek-option", role: "option", tabIndex: -1 });
      // Highlights are the only HTML here, and the server has escaped them.
      if (item.highlight) option.innerHTML = item.highlight;
      else option.textContent = item.text;
      option.append(...this.labels(item).map((label) => make("span", { className: "inkseek-label" }, label)));
      if (item.section) option.append(make("small", {}, `§ ${item.section}`));
      if (item.snippet) option.append(make("small", { innerHTML: item.snippet }));
      else if (this.detail) option.append(make("small", {}, this.fill(this.detail, item, String)));
      const href = this.fill(this.link, item, encodeURIComponent);
      if (href) option.href = href;
      if (!/^https?:$/.test(option.protocol)) option.removeAttribute("href");
      option.addEventListener("click", (event) => {
        const picked = new CustomEvent("inkseek-select", { detail: item, bubbles: true, cancelable: true });
        if (!option.href) this.input.value = item.text;
        if (!this.dispatchEvent(picked)) event.preventDefault();
        else if (!option.href) this.input.form?.requestSubmit();
        this.close();
      });
      return option;
    }

    // As in URI templates, {name} is encoded and {+name} is not.
    fill(template, { id, fields }, encode) {
      const known = { ...fields, id };
      if (this.isSite) known.url = fields.url.slice(mount.length); // as on the published site
      return template.replace(placeholders, (_, raw, name) => {
        const value = [valueAt(known, name) ?? ""].flat().join(", ");
        return raw ? value : encode(value);
      });
    }

    select(index) {
      this.active = index;
      [...this.list.children].forEach((option, at) => (option.ariaSelected = at == index));
      const option = this.list.children[index];
      if (!option) return this.input.removeAttribute("aria-activedescendant");
      this.input.setAttribute("aria-activedescendant", option.id);
      option.scrollIntoView({ block: "nearest" });
    }

    press(event) {
      // These keys belong to the input method. Safari ends the composition first, and only says 229.
      if (event.isComposing || event.keyCode == 229) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const stops = this.items.length + 1; // the options, and the text as typed
      if (step && stops == 1) this.suggest();
      else if (step) this.select(((this.active + 1 + step + stops) % stops) - 1);
      else if (event.key == "Escape" && !this.popup.hidden) this.close();
      else if (event.key != "Enter") return;
      else if (this.active >= 0) this.list.children[this.active].click();
      else if (this.input.form) return this.close();
      else this.search();
      event.preventDefault();
    }
  }

  if (!customElements.get("inkseek-search")) {
    const sheet = new CSSStyleSheet(); // unlike a <style>, this passes a strict security policy
    sheet.replaceSync(styles);
    document.adoptedStyleSheets.push(sheet);
    customElements.define("inkseek-search", SearchBox);
  }
  if ("collection" in script.dataset) {
    const box = make("inkseek-search");
    for (const { name, value } of script.attributes) if (name.startsWith("data-")) box.setAttribute(name.slice(5), value);
    script.after(box);
  }
})();

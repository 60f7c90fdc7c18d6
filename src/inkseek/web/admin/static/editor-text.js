// Changes the article's text as typing would, so that each change can be undone.

import { fields } from "./editor-server.js";

export const text = fields.body;
export const selected = () => text.value.slice(text.selectionStart, text.selectionEnd);

export function type(replacement, start = text.selectionStart, end = text.selectionEnd) {
  text.focus();
  text.setSelectionRange(start, end);
  // Only this old command keeps the undo history. It needs the focus, which a hidden text cannot take.
  const hasFocus = document.activeElement === text;
  if (!hasFocus || !document.execCommand(replacement ? "insertText" : "delete", false, replacement)) {
    text.setRangeText(replacement, start, end, "end");
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// Inserts text away from the author's work: the focus, the selection and the view stay where they are.
export function insert(addition, at) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd, scrollTop } = text;
  const moved = (position) => (position < at ? position : position + addition.length);
  type(addition, at, at);
  text.setSelectionRange(moved(selectionStart), moved(selectionEnd));
  text.scrollTop = scrollTop;
  focused?.focus({ preventScroll: true });
}

// The line breaks that make what is typed at this position a paragraph of its own.
export function gap(at = text.selectionStart) {
  const before = text.value.slice(0, at);
  return !before || before.endsWith("\n\n") ? "" : before.endsWith("\n") ? "\n" : "\n\n";
}

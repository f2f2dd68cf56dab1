// Selecting text by typing some of it.

import { el, fill } from "./dom.js";

export function find(holder, draft, redraw) {
  let [places, at] = [[], 0];
  const count = el("span.hint");
  const show = () => {
    draft.select(places.at(at % places.length) ?? null);
    count.textContent = places.length
      ? `${(at % places.length) + 1} of ${places.length} · Tab for the next`
      : "not found";
    redraw();
  };
  const input = el("input", { placeholder: "Type the value, then press Enter", ariaLabel: "Find" });
  input.oninput = () => {
    [places, at] = [draft.tokens.search(input.value), 0];
    show();
  };
  input.onkeydown = (event) => {
    const step = { Tab: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (!step) return input.blur();
    at += places.length + step;
    if (places.length) show();
  };
  input.onblur = () => queueMicrotask(() => fill(holder));
  fill(holder, input, count);
  input.focus();
}

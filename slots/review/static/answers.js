// The view that lists what has been labelled, from which a document can be opened again.

import { get } from "./api.js";
import { el, fill, fragment, goTo, moveFocus } from "./dom.js";
import { act, stepping } from "./keys.js";

let root;

function reopen(element) {
  const key = element.closest("tr")?.dataset.key;
  return key && goTo("label", { key });
}

export async function open(element) {
  root = element;
  const { html } = await get("answers");
  fill(
    root,
    el(
      "section.card.scrolls",
      { onclick: ({ target }) => act(() => reopen(target)) },
      fragment(html),
    ),
  );
  moveFocus(root, "tbody tr", 0);
}

export const bindings = () => [
  stepping("next, previous", (step) => moveFocus(root, "tbody tr", step)),
  { keys: ["Enter"], shown: ["↵"], does: "open", run: () => reopen(document.activeElement) },
];

// The view from which the labels, the model and its results are downloaded.

import { download } from "./api.js";
import { button, el, fill } from "./dom.js";
import { act } from "./keys.js";
import { refresh, state, tell } from "./state.js";

const FILES = [
  [
    "model.rules",
    "The model",
    "The rules as they stand, with your edits: a text file that you can read.",
    "rapier extract model.rules FOLDER",
  ],
  [
    "labels.jsonl",
    "The labels",
    "Each labelled document, with its labels and their offsets.",
    "rapier train labels.jsonl -o model.rules",
  ],
  [
    "results.csv",
    "The results",
    "A row for every document: your labels where you gave them, and the model’s fills elsewhere.",
    "Opens in any spreadsheet",
  ],
];

async function fetchFile(name) {
  // The file must reflect the last answer.
  for (
    await refresh();
    state.learning && !state.offline && name !== "labels.jsonl";
    await refresh()
  ) {
    tell("Waiting for the model to learn from your last answer…");
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  const href = URL.createObjectURL(await download(`export/${name}`));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  tell(`Downloaded ${name}.`);
}

export function open(root) {
  const card = ([name, title, about, use], number) =>
    el(
      "section.card.file",
      el("h2", title),
      el("p", about),
      el("code.notation.hint", use),
      button(name, String(number + 1), () => act(() => fetchFile(name)), number ? "" : "primary"),
    );
  const kept = el(
    "p.hint",
    "Every answer is already saved in ",
    el("code.notation", state.database),
    ". Run the same command to carry on.",
  );
  fill(root, el("div.files", FILES.map(card)), kept);
}

export const bindings = () => [
  {
    keys: ["1", "2", "3"],
    shown: ["1", "2", "3"],
    does: "download",
    run: ({ key }) => fetchFile(FILES[key - 1][0]),
  },
];

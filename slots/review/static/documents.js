// The view that shows the relations found in each document, and the rules behind them.

import { get } from "./api.js";
import { button, el, fill, fragment, goTo, percent } from "./dom.js";
import { act, stepping } from "./keys.js";
import { offsetsOf } from "./offsets.js";
import { state } from "./state.js";
import { drawText } from "./text.js";

let root, shown;
let [number, chosen] = [0, 0];

export function open(element) {
  root = element;
  return turn(0);
}

async function turn(step) {
  number = (number + step + state.documents) % state.documents;
  shown = await get(`relations/${number}`);
  const { toUnits } = offsetsOf(shown.text);
  for (const relation of shown.relations) relation.args = relation.args.map(toUnits);
  choose(0);
}

function choose(at) {
  chosen = Math.max(0, Math.min(shown.relations.length - 1, at));
  const relation = shown.relations[chosen];
  const text = el("div.text", { dir: "auto" });
  const row = ({ type, args, confidence }, index) =>
    el(
      "button.choice",
      { onclick: () => choose(index), ariaCurrent: String(index === chosen) },
      el(
        "span",
        el("b", type),
        " ",
        args.map(({ start, end }) => shown.text.slice(start, end)).join(" · "),
      ),
      el("span.hint", percent(confidence)),
    );
  const openRule = ({ target }) => {
    const rule = target.closest("li")?.querySelector(".notation").textContent;
    if (rule) act(() => goTo("rules", { target: relation.type, rule }));
  };
  fill(
    root,
    el(
      "section.card.document",
      el("div.title", el("h2", shown.id), el("span.hint", `${number + 1} of ${state.documents}`)),
      text,
      el(
        "div.actions",
        button("Previous", "←", () => act(() => turn(-1))),
        button("Next", "→", () => act(() => turn(1))),
      ),
    ),
    el(
      "aside",
      el(
        "section.card.template",
        el("div.title", el("h2", "Relations")),
        el(
          "div.scrolls.choices",
          relation ? shown.relations.map(row) : el("p.advice", "The model finds none here."),
        ),
      ),
      relation &&
        el(
          "section.card.why",
          el("div.title", el("h2", `Why ${relation.type}`)),
          el("div.scrolls", { onclick: openRule }, fragment(relation.reasons)),
        ),
    ),
  );
  const marks = relation?.args ?? [];
  drawText(text, { text: shown.text, marks, slots: marks.map(({ slot }) => slot) });
  for (const seen of root.querySelectorAll("mark, [aria-current=true]"))
    seen.scrollIntoView({ block: "nearest" });
}

export const bindings = () => [
  {
    keys: ["ArrowLeft", "ArrowRight"],
    shown: ["←", "→"],
    does: "document",
    run: ({ key }) => turn(key === "ArrowRight" ? 1 : -1),
    repeats: true,
  },
  stepping("next, previous relation", (step) => choose(chosen + step)),
];

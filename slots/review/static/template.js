// The side of the labelling view: the template as it stands, the scores, and the rules behind a fill.

import { counted, el, fragment, percent, share } from "./dom.js";
import { SLOT_KEYS } from "./slots.js";
import { state } from "./state.js";
import { colourOf } from "./text.js";

/** Return the model's best guess for a slot that has no mark. */
export function runnerUp(draft, slot) {
  const empty = !draft.marks.some((mark) => mark.slot === slot);
  return empty
    ? draft.guesses.find(
        (guess) => guess.slot === slot && !guess.accepted && guess.confidence >= 0.05,
      )
    : null;
}

export function slotRows(draft, { label, focus, remove }) {
  return draft.slots.map((slot, number) => {
    const score = state.targets.find((target) => target.name === slot);
    const values = draft.marks
      .filter((mark) => mark.slot === slot)
      .map((mark) =>
        el(
          `span.value.${mark.suggested ? "suggested" : ""}.${mark === draft.mark ? "selected" : ""}`,
          el("span", { onclick: () => focus(mark) }, draft.textOf(mark)),
          el("button", { onclick: () => remove(mark), ariaLabel: "Remove", tabIndex: -1 }, "×"),
        ),
      );
    const maybe = runnerUp(draft, slot);
    return el(
      `div.slot.${colourOf(draft.slots, slot)}`,
      { dataset: { slot } },
      el(
        "button.name",
        { onclick: () => label(slot) },
        el("kbd.slot-key", SLOT_KEYS[number] ?? "·"),
        slot,
      ),
      el(
        "div.values",
        values,
        maybe && el("span.maybe", { onclick: () => focus(maybe) }, `${draft.textOf(maybe)}?`),
      ),
      scoreOf(score),
    );
  });
}

function scoreOf(score) {
  if (score?.f1 == null)
    return el("span.hint", { title: "There are too few labels to tell." }, "–");
  const how = score.given ? "F1 of your model on the answers given here" : "Cross-validated F1";
  return el(
    "span",
    { title: `${how}; ${counted(score.labels, "document")} with a value` },
    share(score.f1),
  );
}

export function progress() {
  if (state.problem) return el("p.problem", state.problem);
  if (!state.progress.length) return el("span.hint", "Scores appear after five documents.");
  const [[first], [last, f1]] = [state.progress[0], state.progress.at(-1)];
  const points = state.progress.map(
    ([n, y]) => `${2 + (116 * (n - first)) / (last - first || 1)},${26 - 24 * y}`,
  );
  return [
    el("span", el("b", percent(f1)), el("span.hint", ` mean F1 from ${counted(last, "document")}`)),
    last > first &&
      fragment(
        `<svg viewBox="0 0 120 28" aria-hidden="true"><polygon points="2,27 ${points.join(" ")} 118,27"/><polyline points="${points.join(" ")}"/></svg>`,
      ),
  ];
}

export function why(draft) {
  const { guess, mark } = draft;
  if (guess) {
    const verdict = `${percent(guess.confidence)} sure${guess.accepted ? "" : ", too little"}`;
    return [
      el(
        "div.title",
        el("h2", `Why ${guess.slot} is “${draft.textOf(guess)}”`),
        el("span.hint", verdict),
      ),
      el("div.scrolls", fragment(guess.reasons)),
    ];
  }
  const advice = mark
    ? "The model did not find this one. It will learn from your label."
    : draft.marks.some((each) => each.suggested)
      ? "Dashed fills are the model’s. Pick one to see the rules behind it, correct what is wrong, then confirm."
      : "Select a value with the mouse, the arrows or by typing it after /. Then press its slot’s key.";
  return el("p.advice", advice);
}

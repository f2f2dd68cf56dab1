// The dialog in which a rule is written, and which shows what would change before it is saved.

import { post, save } from "./api.js";
import { button, dialog, el, fill, fragment } from "./dom.js";

const SLOT_HELP = [
  ["[word=at] <[kind=capital]{1,3}>", "extract 1 to 3 capitalised words after “at”"],
  ["never <[word=the] []*>", "forbid values that start with “the”"],
  ["+2 <[]+> if line has [word=where|place]", "add 2 points on such lines"],
];

function help(roles) {
  const captures = roles.map((role) => `<${role}: [kind=capital]+>`).join(" []{0,3} ");
  const lines = roles.length
    ? [[captures, "capture each argument, in the order of the text"]]
    : SLOT_HELP;
  return el(
    "dl.help",
    lines.map(([rule, meaning]) => [el("dt", el("code.notation", rule)), el("dd", meaning)]),
  );
}

/** Propose a rule in the place of `old`. Resolve to { rule } once it is saved, or else to null. */
export function editRule({ title, target, old, proposed, fixed, version, roles }) {
  const input = el("textarea.notation", {
    value: proposed ?? old,
    readOnly: fixed,
    rows: 2,
    spellcheck: false,
    ariaLabel: "Rule",
  });
  const outcome = el("div.outcome.scrolls", { ariaLive: "polite" });
  const edit = () => ({ target, old, new: proposed === null ? null : input.value.trim(), version });
  const complain = (error) => fill(outcome, el("p.problem", error.message));
  let shown, timer;
  let saved = null;

  async function preview() {
    const asked = edit();
    if (asked.new === "") return fill(outcome, help(roles));
    const show = await post("rules/preview", asked).then(
      ({ html }) =>
        () => {
          fill(outcome, fragment(html));
          shown = asked.new;
        },
      (error) => () => complain(error),
    );
    if (asked.new === edit().new) show();
  }

  async function submit() {
    // A rule is saved only once its effect has been on the screen.
    if (shown !== edit().new) return preview();
    try {
      await save("rules", edit());
      saved = { rule: edit().new };
      box.close();
    } catch (error) {
      complain(error);
    }
  }

  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(preview, 250);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) submit();
  };
  const actions = el(
    "div.actions",
    button("Cancel", "Esc", () => box.close()),
    button("Save", "↵", submit, "primary"),
  );
  const box = dialog("editor", el("h2", title), input, outcome, actions);
  input.focus();
  input.setSelectionRange(input.value.length, input.value.length);
  preview();
  return new Promise((resolve) => box.addEventListener("close", () => resolve(saved)));
}

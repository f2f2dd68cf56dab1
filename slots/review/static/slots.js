// The dialog in which slots are named, and the key that labels each.

import { save } from "./api.js";
import { button, dialog, el } from "./dom.js";
import { refresh, state } from "./state.js";

// After the digits come the letters that nothing else uses.
export const SLOT_KEYS = [..."1234567890abcdefghilopqrtvwyz"];

/** Ask for the slots. Resolve to a Map of those renamed, or to null if the user gave up. */
export function nameSlots() {
  const version = state.slotsVersion;
  const list = el("div.names");
  const problem = el("p.problem", { role: "alert" });
  const inputs = () => [...list.querySelectorAll("input")];
  let renamed = null;

  function addRow(slot) {
    const number = list.children.length;
    const input = el("input", {
      value: slot?.name ?? "",
      readOnly: Boolean(slot?.fixed),
      title: slot?.fixed ? "This slot comes from your files." : "",
      placeholder: number ? "Another slot, or Enter to finish" : "A slot's name",
      ariaLabel: `Slot ${number + 1}`,
      was: slot?.name,
      oninput: () => inputs().at(-1).value && addRow(),
      onkeydown: (event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        event.preventDefault();
        if (input.value.trim() && !input.was) inputs().at(-1).focus();
        else submit();
      },
    });
    list.append(el(`label.c${number % 10}`, el("kbd.slot-key", SLOT_KEYS[number] ?? "·"), input));
    return input;
  }

  async function submit() {
    const rows = inputs()
      .map(({ was, value }) => [was, value.trim()])
      .filter(([, name]) => name);
    const changed = rows.filter(([was, name]) => was && was !== name);
    try {
      if (!rows.length) throw new Error("Name at least one slot.");
      await save("slots", {
        names: rows.map(([, name]) => name),
        renamed: Object.fromEntries(changed),
        version,
      });
      await refresh();
      renamed = new Map(changed);
      box.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  const box = dialog(
    "slots",
    el("h2", "What do you want from each document?"),
    el("p.hint", "Name a slot for each kind of value, such as a title or a city. Clear a name to remove its slot."),
    list,
    problem,
    el(
      "div.actions",
      button("Cancel", "Esc", () => box.close()),
      button("Save", "↵", submit, "primary"),
    ),
  );
  state.targets.forEach(addRow);
  addRow().focus();
  return new Promise((resolve) => box.addEventListener("close", () => resolve(renamed)));
}

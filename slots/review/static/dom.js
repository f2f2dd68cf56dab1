// Building elements. A string always becomes text.

/** Make an element: `el("td.number", { title: "Right" }, 3)`. */
export function el(spec, ...content) {
  const [name, ...classes] = spec.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes.filter(Boolean));
  if (content[0]?.constructor === Object) {
    const { dataset, ...properties } = content.shift();
    Object.assign(node, properties);
    Object.assign(node.dataset, dataset);
  }
  return fill(node, content);
}

/** Replace a node's children, leaving out null and false. */
export function fill(node, ...content) {
  const children = document.createDocumentFragment();
  for (const part of content.flat(Infinity)) {
    if (part != null && part !== false) children.append(part);
  }
  node.replaceChildren(children);
  return node;
}

/** Read one of the server's components, in which it has escaped the users' text. */
export function fragment(html) {
  return el("template", { innerHTML: html }).content;
}

export function button(label, key, onclick, kind = "") {
  return el(`button.${kind}`, { type: "button", onclick }, label, key && el("kbd", key));
}

export function share(part) {
  return el("span.share", el("progress", { value: part }), percent(part));
}

export const percent = (part) => `${Math.round(100 * part)}%`;

export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Move the focus `step` places among some elements. */
export function moveFocus(root, selector, step) {
  const items = [...root.querySelectorAll(selector)];
  const at = items.findIndex((item) => item.contains(document.activeElement));
  const next = items[at < 0 ? 0 : Math.min(items.length - 1, Math.max(0, at + step))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** Show a modal dialog, which is removed when it closes. */
export function dialog(kind, ...content) {
  const node = el(`dialog.card.${kind}`, content);
  node.addEventListener("close", () => node.remove());
  document.body.append(node);
  node.showModal();
  return node;
}

/** Ask the frame for another view. */
export function goTo(view, detail) {
  return new Promise((done) => {
    document.dispatchEvent(new CustomEvent("show", { detail: { ...detail, view, done } }));
  });
}

// Making elements. Strings become text nodes, so nothing that a user wrote is ever parsed as markup.

export const byId = (id) => document.getElementById(id);
export const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// Characters that act instead of showing, such as those that turn the direction of writing, are spelled out.
export const visible = (text) => text.replace(/[\0-\x1f\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu, (character) => {
  const code = character.codePointAt(0).toString(16);
  return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
});
export const clipped = (text, most) => visible([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

// el("p.note", { title: "…" }, "text", child): the properties may be left out, and so may any child.
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  if (rest[0]?.constructor === Object) Object.assign(made, rest.shift());
  made.append(...present(rest));
  return made;
}

export const fill = (parent, ...children) => parent.replaceChildren(...present(children));
export const note = (...children) => el("p.note", ...children);
export const card = (...children) => el("section.card", ...children);
export const actions = (...children) => el("div.actions", ...children);
export const field = (label, input, hint) => el("label.field", el("span", label), input, hint && el("small.note", hint));
export const more = (title, ...children) => el("details", el("summary", title), ...children);
export const signed = (number) => (Math.abs(number) < 0.05 ? "0" : `${number > 0 ? "+" : "−"}${Math.abs(number).toFixed(1)}`);

// A button with a `key` is pressed by that key, whenever no text is being typed.
export function button(label, onclick, { kind = "plain", key } = {}) {
  const made = el(`button.${kind}`, { type: "button", onclick }, key && el("kbd", { ariaHidden: "true" }, key), label);
  if (key) made.setAttribute("aria-keyshortcuts", key);
  return made;
}

// Enter sends it, and Ctrl+Enter does from a text area. It is sent once at a time.
export function form(onsubmit, ...children) {
  const made = el("form", { noValidate: true }, ...children);
  made.onsubmit = async (event) => {
    event.preventDefault();
    if (made.ariaBusy === "true") return;
    made.ariaBusy = "true";
    await Promise.resolve(onsubmit()).finally(() => (made.ariaBusy = "false"));
  };
  made.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) made.requestSubmit();
  };
  return made;
}

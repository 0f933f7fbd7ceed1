// The workbench's dialogs and lists.

import { actions, button, el, fill, present } from "./dom.js";
import { t } from "./language.js";

// `content` is given a function that closes the dialog with the result that this promises, and one that cancels.
export function dialog(title, content, mayLeave = async () => true) {
  return new Promise((resolve) => {
    let result;
    const leave = async () => await mayLeave() && made.close();
    const made = el("dialog", { ariaLabel: title }, el("h2", title));
    made.append(...present([content((value) => { result = value; made.close(); }, leave)]));
    made.onkeydown = (event) => { if (event.key === "Escape" && !event.isComposing) { event.preventDefault(); leave(); } };
    made.oncancel = (event) => { event.preventDefault(); leave(); };
    made.onclose = () => { made.remove(); resolve(result); };
    document.body.append(made);
    made.showModal();
  });
}

export const confirmed = (title, text, yes) => dialog(title, (close) => [
  el("div", text),
  actions(button(t("cancel"), () => close(false)), button(yes, () => close(true), { kind: "danger" })),
]);

// A list with a search box, which draws only as many rows as are asked for.
export function searchable({ label, items, texts, row, empty, step = 50 }) {
  const input = el("input", { type: "search", placeholder: label, ariaLabel: label, autocomplete: "off" });
  const list = el("ul.rows");
  let shown = step;
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  function draw() {
    const words = plain(input.value).split(/\s+/).filter(Boolean);
    const found = items().filter((item) => {
      const text = words.length ? plain(texts(item).join("\n")) : "";
      return words.every((word) => text.includes(word));
    });
    const rest = button(t("showMore", found.length - shown), () => { shown += step; draw(); }, { kind: "quiet" });
    fill(list, found.slice(0, shown).map(row), found.length > shown && el("li", rest),
      !found.length && el("li.note", words.length ? t("noneFound") : empty));
  }
  input.oninput = () => { shown = step; draw(); };
  draw();
  return { input, list, draw };
}

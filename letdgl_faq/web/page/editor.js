// The dialogs that choose an entry, and that write one.

import { problem, state } from "./api.js";
import { change, changeDecisions, loadFaq } from "./keeper.js";
import { actions, button, el, field, fill, form } from "./dom.js";
import { confirmed, dialog, searchable } from "./widgets.js";
import { t } from "./language.js";

export const entryTexts = (entry) => [...entry.wordings, entry.answer ?? "", ...Object.values(entry.extra)];
export const entryLabel = (entry) => [el("bdi.question", entry.question ?? entry.wordings[0]), el("span.note.clipped", entry.answer)];

// Gives the entry, or undefined if none was chosen.
export function chooseEntry(message) {
  return dialog(t("chooseEntry"), (close) => {
    const row = (entry) => el("li", button(entryLabel(entry), () => close(entry), { kind: "choice" }));
    const { input, list } = searchable({ label: t("searchEntries"), items: () => state.faq.entries, texts: entryTexts, row, step: 20 });
    const box = el("div", el("p.quote.typed", message), input, list, actions(button(t("cancel"), () => close())));
    box.onkeydown = (event) => {
      const stops = [input, ...list.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || (event.key === "Enter" && event.target === input))) return;
      event.preventDefault();
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (input.value.trim()) stops[1]?.click();
    };
    return box;
  });
}

// Edits an `entry`, or adds one, for which `messages` are then decided. Gives true once it is saved.
export function editEntry({ entry, question = "", messages = [] }) {
  return dialog(t(entry ? "editEntry" : "addEntry"), (close) => {
    let before = entry && { wordings: entry.wordings, answer: entry.answer };
    let lastSeen = before;
    // A wording may hold a line break, which must not make two of it here.
    const asLine = (text) => text.replace(/\r?\n/g, "↵");
    const typed = (line) => entry?.wordings.find((each) => asLine(each) === line) ?? line;
    const first = el("input", { type: "text", value: asLine(entry?.wordings[0] ?? question), autocomplete: "off" });
    const others = el("textarea", { rows: 4, value: entry?.wordings.slice(1).map(asLine).join("\n") ?? "" });
    const answer = el("textarea", { rows: 4, value: entry?.answer ?? "" });
    const shownAnswer = answer.value;
    const status = el("div");

    async function attempt(work) {
      try {
        if (await work()) await loadFaq().finally(() => close(true));
      } catch (error) {
        fill(status, problem(error), error.current && el("p.quote.typed", [...error.current.wordings, error.current.answer].join("\n")));
        // The keeper has now seen the other answer, so saving again means to replace it.
        if (error.current) [before, lastSeen] = [{ ...before, answer: error.current.answer }, error.current];
      }
    }

    function save() {
      const lines = [first.value, ...others.value.split("\n")].map((line) => line.trim());
      const needsAnswer = !entry && !answer.value.trim() && state.faq.entries.some((each) => each.answer);
      if (!lines[0] || needsAnswer) {
        (lines[0] ? answer : first).focus();
        return fill(status, problem({ code: lines[0] ? "no_answer" : "no_wording" }));
      }
      const after = { wordings: lines.map(typed), answer: entry && answer.value === shownAnswer ? before.answer : answer.value };
      return attempt(() => changeDecisions("keeper/entries", { before, after, messages }, messages.join("\n")));
    }

    const remove = () => attempt(async () => (
      await confirmed(t("removeEntry"), t("removeEntryText", entry.wordings[0]), t("remove")) && change("keeper/entries", { before: lastSeen })
    ));

    return form(save,
      messages.length > 0 && el("p.quote.typed", messages.join("\n")),
      field(t("question"), first, t(messages.length ? "questionHintPrivate" : "questionHint")),
      field(t("answer"), answer), field(t("otherWordings"), others), status,
      actions(el("button.main", t("save")), button(t("cancel"), () => close()), entry && button(t("remove"), remove, { kind: "danger" })),
      el("p.note.keys", t("editorKeys")));
  });
}

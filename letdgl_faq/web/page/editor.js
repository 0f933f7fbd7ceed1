// The dialogs that choose an entry, and that write one.

import { problem, state } from "./api.js";
import { change, drafts, loadFaq } from "./keeper.js";
import { actions, button, el, field, fill, form } from "./dom.js";
import { confirmed, dialog, searchable } from "./widgets.js";
import { t } from "./language.js";

export const entryTexts = (entry) => [...entry.wordings, entry.answer ?? "", ...Object.values(entry.extra)];
export const entryLabel = (entry) => [el("bdi.question", entry.label ?? entry.wordings[0]), el("span.note.clipped", entry.answer)];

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

// Edits an `entry`, or adds one, for which `messages` are then decided. Gives the report once it is saved.
export function editEntry({ entry, question = "", messages = [] }) {
  // A wording may hold a line break, which must not make two of it here.
  const asLine = (text) => text.replace(/\r?\n/g, "↵");
  const typed = (line) => entry?.wordings.find((each) => asLine(each) === line) ?? line;
  const first = el("input", { type: "text", value: asLine(entry?.wordings[0] ?? question), autocomplete: "off" });
  const others = el("textarea", { rows: 4, value: entry?.wordings.slice(1).map(asLine).join("\n") ?? "" });
  const answer = el("textarea", { rows: 4, value: entry?.answer ?? "" });
  const texts = () => JSON.stringify([first, others, answer].map((each) => each.value));
  const atFirst = texts();
  const mayLeave = async () => texts() === atFirst || confirmed(t("discardTitle"), t("discardText"), t("discard"));
  let before = entry && { id: entry.id, wordings: entry.wordings, answer: entry.answer };

  return dialog(t(entry ? "editEntry" : "addEntry"), (close, cancel) => {
    const status = el("div");

    async function attempt(after) {
      try {
        const report = await change("keeper/entries", { before, after, messages, forgotten_at: state.readAt });
        if (report) await loadFaq().finally(() => close({ ...report, isRemoved: !after }));
      } catch (error) {
        fill(status, problem(error), error.current && el("p.quote.typed", [...error.current.wordings, error.current.answer].join("\n")));
        // The keeper has now seen the other answer, so saving again replaces it. The other's wordings stay.
        if (error.current) before = after && before.answer !== error.current.answer ? { ...before, answer: error.current.answer } : error.current;
        if (error.code === "entry_gone" && after) before = undefined;
      }
    }

    function save() {
      const lines = [first.value, ...others.value.split("\n")].map((line) => line.trim());
      const needsAnswer = !entry && !answer.value.trim() && !(state.faq.entries.length && state.faq.entries.every((each) => !each.answer));
      if (!lines[0] || needsAnswer) {
        (lines[0] ? answer : first).focus();
        return fill(status, problem({ code: lines[0] ? "no_answer" : "no_wording" }));
      }
      return attempt({ wordings: lines.map(typed), answer: answer.value });
    }

    const remove = async () => await confirmed(t("removeEntry"), t("removeEntryText", entry.wordings[0]), t("remove")) && attempt();
    const made = form(save,
      messages.length > 0 && el("p.quote.typed", messages.join("\n")),
      field(t("question"), first, t(messages.length ? "questionHintPrivate" : "questionHint")),
      field(t("answer"), answer), field(t("otherWordings"), others), status,
      actions(el("button.main", t("save")), button(t("cancel"), cancel), entry && button(t("remove"), remove, { kind: "danger" })),
      el("p.note.keys", t("editorKeys")));
    made.oninput = () => drafts.set("entry", true);
    return made;
  }, mayLeave).finally(() => drafts.delete("entry"));
}

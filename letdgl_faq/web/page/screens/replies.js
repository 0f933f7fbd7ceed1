// How the chat route words each verdict.

import { problem, state } from "../api.js";
import { change, drafts, loadFaq, notify } from "../keeper.js";
import { actions, button, card, el, field, fill, form, note } from "../dom.js";
import { t } from "../language.js";

export function repliesScreen(root) {
  fill(root, el("p.note.intro", t("repliesIntro")), Object.keys(state.faq.replies).map(replyCard));
}

function preview(verdict, reply) {
  const entries = state.faq.entries.slice(0, 3);
  const values = {
    answer: { answer: entries[0]?.answer ?? "…", question: entries[0]?.wordings[0] ?? "…" },
    suggest: { suggestions: entries.map((each, index) => `${index + 1}. ${each.wordings[0]}`).join("\n") },
  }[verdict];
  return reply.replace(/\{(answer|question|suggestions)\}/g, (slot, name) => values?.[name] ?? slot);
}

// What is typed and not saved outlasts a visit to another screen.
function replyCard(verdict) {
  let { before, typed } = drafts.get(verdict) ?? { before: state.faq.replies[verdict] };
  const text = el("textarea", { rows: 3, value: typed ?? before });
  const [status, shown, unsaved] = [el("div"), el("p.quote.typed"), el("span.tag.suggest", t("notSavedYet"))];

  text.oninput = () => {
    unsaved.hidden = text.value === before;
    if (unsaved.hidden) drafts.delete(verdict);
    else drafts.set(verdict, { before, typed: text.value });
    shown.textContent = preview(verdict, text.value);
  };

  async function save(after) {
    const sent = text.value;
    try {
      await change("keeper/replies", { verdict, before, after });
      await loadFaq();
      before = state.faq.replies[verdict];
      if (text.value === sent) text.value = before;
      fill(status);
      notify(t("saved"));
    } catch (error) {
      fill(status, problem(error), error.current && el("p.quote.typed", error.current));
      before = error.current ?? before;
    }
    text.oninput();
  }

  text.oninput();
  return card(form(() => save(text.value), field(t(`replyFor_${verdict}`), text, t(`replyHint_${verdict}`)), note(t("replyPreview")), shown, status,
    actions(el("button.main", t("save")), button(t("restoreDefault"), () => save("")), unsaved)));
}

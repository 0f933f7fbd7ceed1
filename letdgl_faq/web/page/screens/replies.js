// How the chat route words each of the three verdicts.

import { problem, state } from "../api.js";
import { change, loadFaq, notify } from "../keeper.js";
import { actions, button, card, el, field, fill, form } from "../dom.js";
import { t } from "../language.js";

export function repliesScreen(root) {
  fill(root, el("p.note.intro", t("repliesIntro")), ["answer", "suggest", "none"].map(replyCard));
}

function replyCard(verdict) {
  let before = state.faq.replies[verdict];
  const text = el("textarea", { rows: 3, value: before });
  const status = el("div");

  async function save(after) {
    try {
      await change("keeper/replies", { verdict, before, after });
      await loadFaq();
      text.value = before = state.faq.replies[verdict];
      fill(status);
      notify(t("saved"));
    } catch (error) {
      fill(status, problem(error), error.current && el("p.quote.typed", error.current));
      before = error.current ?? before;
    }
  }

  return card(form(() => save(text.value), field(t(`replyFor_${verdict}`), text, t(`replyHint_${verdict}`)), status,
    actions(el("button.main", t("save")), button(t("restoreDefault"), () => save("")))));
}

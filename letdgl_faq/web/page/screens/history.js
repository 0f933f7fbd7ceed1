// The steps that made the FAQ, each of which can be taken back.

import { get, state } from "../api.js";
import { changeList } from "../changes.js";
import { button, card, el, fill, note } from "../dom.js";
import { loadFaq, notify, notifyError, undo } from "../keeper.js";
import { has, locale, t } from "../language.js";

const AT_A_TIME = 30;

export async function historyScreen(root, count = AT_A_TIME) {
  const { steps, is_measuring: isMeasuring } = await get(`keeper/history?count=${count}`);
  const redraw = (more = 0) => historyScreen(root, count + more).catch(notifyError);
  const back = (step) => (event) => event.detail < 2 && undo(step).then(async (done) => {
    if (!done) return;
    notify(t("undone"));
    await loadFaq();
    await redraw();
  }).catch(notifyError);

  function stepCard(step) {
    const [, source, file] = step.source.match(/(\S+) ?(.*)/s);
    const when = step.time && new Date(step.time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
    const about = [when, has(`source_${source}`) && t(`source_${source}`), file, step.undoes && t("takesBack", step.undoes)];
    return el("section.card.step",
      el("div.split", el("div", el("h2", t("step", step.step)), note(about.filter(Boolean).join(" · "))),
        step.is_undone ? el("span.tag", t("undone")) : state.faq.is_writable && button(t("undo"), back(step.step))),
      changeList(step.changes), step.checks && note(t("checks"), ": ", t("checksResult", step.checks)));
  }

  fill(root, steps.length ? steps.map(stepCard) : card(note(t("noneYet"))), steps.length === count && button(t("earlier"), () => redraw(AT_A_TIME)));
  if (isMeasuring) setTimeout(() => root.isConnected && !root.querySelector("details[open]") && redraw(), 2000);
}

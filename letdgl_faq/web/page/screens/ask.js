// Trying a question: the verdict and its reason first, and the figures behind a click.

import { post, problem, state } from "../api.js";
import { decide, notify, notifyError } from "../keeper.js";
import { actions, button, card, el, fill, form, more, note, signed } from "../dom.js";
import { chooseEntry, editEntry } from "../editor.js";
import { has, t } from "../language.js";
import { lattice } from "../lattice.js";

let last = null;

export function askScreen(root) {
  const input = el("input", { type: "text", placeholder: t("askPrompt"), ariaLabel: t("askPrompt"), autocomplete: "off", value: last?.query ?? "" });
  const outcome = el("div", { ariaLive: "polite" });
  let request = null;

  // Only the latest question's reply is drawn, however late an earlier one's comes.
  async function ask(query) {
    const own = (request = post(state.faq ? "keeper/ask" : "faq/ask", { query, top: 4 }).catch((error) => error));
    fill(outcome, note(t("loading")));
    const reply = await own;
    if (own !== request) return;
    if (reply instanceof Error) return fill(outcome, problem(reply));
    last = reply;
    draw();
  }

  function draw() {
    const teaches = state.faq?.is_writable && last.cause !== "no_text";
    fill(outcome, verdict(last), teaches && teaching(last, () => ask(last.query)), last.results.length > 0 && figures(last));
  }

  fill(root, form(() => { if (input.value.trim()) ask(input.value); }, el("div.line", input, el("button.main", t("ask")))), outcome);
  if (last) draw();
  else fill(outcome, note(t(state.faq ? "askIntroKeeper" : "askIntro", state.faq?.entries.length ?? state.info.faq.entries)));
  input.focus();
}

function verdict(answer) {
  const [best] = answer.results;
  const reason = has(`cause_${answer.cause}`) ? t(`cause_${answer.cause}`, answer.difference) : answer.reason;
  const extras = answer.is_match ? Object.entries(best.extra).filter(([, value]) => value) : [];
  return el(`section.card.verdict.${answer.verdict}`,
    el("p", el(`span.tag.${answer.verdict}`, t(`verdict_${answer.verdict}`))),
    answer.is_match && [el("p.reply.typed", best.answer ?? best.question), note(t("fromEntry", best.question))],
    extras.length > 0 && note(extras.map((extra) => extra.join(": ")).join(" · ")),
    answer.suggestions.length > 0 && el("ol.reply", answer.suggestions.map((each) => el("li", each.question))),
    el("p.reason", reason));
}

function teaching(answer, askAgain) {
  const then = (work) => () => work().then((done) => done && (notify(t("learnt")), askAgain())).catch(notifyError);
  const texts = [answer.query];
  const offered = answer.is_match ? [] : answer.suggestions;
  return card(el("h2", t(answer.is_match ? "teachIfWrong" : "teach")), actions(
    offered.map((entry, index) => button(t("itIs", index + 1), then(() => decide(texts, entry)))),
    button(t("otherEntry"), then(async () => { const entry = await chooseEntry(answer.query); return entry && decide(texts, entry); })),
    button(t("newEntry"), then(() => editEntry({ question: answer.query }))),
    button(t("notCovered"), then(() => decide(texts, null)))));
}

function figures(answer) {
  const entries = answer.results.map((result, rank) => {
    const describe = (word) => ({ term: word.term, caption: signed(word.term), isCorrected: word.is_corrected });
    const sides = ["query", "wording"].map((side) => [note(t(`side_${side}`)), lattice(result.words.filter((word) => word.side === side), { describe })]);
    return el("details.entry", { open: rank === 0 },
      el("summary", el("bdi", result.question), el("span.score", result.score.toFixed(2))),
      el("p.typed", result.answer), sides,
      result.behind_on.length > 0 && note(t("behind", result.behind_on.map((word) => `${word.text} ${signed(-word.lead)}`))),
      note(t("sum", signed(result.base), signed(result.logit))));
  });
  return card(more(t("showFigures"), note(t("figuresLegend", answer.threshold.toFixed(2))), entries));
}

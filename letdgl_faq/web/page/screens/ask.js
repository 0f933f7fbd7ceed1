// Trying a question: the verdict and its reason first, and the figures behind a click.

import { post, problem, state } from "../api.js";
import { decide, notify, notifyError } from "../keeper.js";
import { actions, button, card, el, fill, form, more, note, signed } from "../dom.js";
import { chooseEntry, editEntry } from "../editor.js";
import { has, t } from "../language.js";
import { lattice } from "../lattice.js";

let lastQuery = "";

export function askScreen(root) {
  const input = el("input", { type: "text", placeholder: t("askPrompt"), ariaLabel: t("askPrompt"), autocomplete: "off", value: lastQuery });
  const outcome = el("div", { ariaLive: "polite" });
  let request = null, last = null;

  // Only the latest question's reply is drawn, however late an earlier one's comes.
  async function ask(query) {
    const own = (request = post(state.faq ? "keeper/ask" : "faq/ask", { query, top: 9 }).catch((error) => error));
    lastQuery = query;
    fill(outcome, note(t("loading")));
    const reply = await own;
    if (own !== request) return;
    if (reply instanceof Error) return fill(outcome, problem(reply));
    last = reply;
    draw();
    return reply;
  }

  function draw() {
    const teaches = state.faq?.is_writable && last.cause !== "no_text";
    fill(outcome, verdict(last), teaches && teaching(last, () => ask(last.query)), last.results.length > 0 && figures(last));
  }

  fill(root, form(() => { if (input.value.trim()) ask(input.value); }, el("div.line", input, el("button.main", t("ask")))), outcome);
  if (lastQuery) ask(lastQuery); // the FAQ may have changed since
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
    answer.suggestions.length > 0 && el("ol.reply", answer.suggestions.map((each) => el("li", each.label))),
    el("p.reason", reason));
}

function teaching(answer, askAgain) {
  // An entry may have no answer yet, so "learnt" is said only once the question is seen to fare so.
  const then = (work) => () => work().then(async (done) => {
    const reply = done && await askAgain();
    if (reply?.is_match || reply?.cause === "not_covered") notify(t("learnt"));
  }).catch(notifyError);
  const texts = [answer.query];
  const offered = answer.is_match ? [] : answer.suggestions;
  return card(el("h2", t(answer.is_match ? "teachIfWrong" : "teach")), actions(
    offered.map((entry, index) => button(t("itIs", index + 1), then(() => decide(texts, entry)))),
    button(t("otherEntry"), then(async () => { const entry = await chooseEntry(answer.query); return entry && decide(texts, entry); })),
    button(t("newEntry"), then(() => editEntry({ question: answer.query, messages: texts }))),
    button(t("notCovered"), then(() => decide(texts, null)))));
}

function figures(answer) {
  const entries = answer.results.slice(0, 4).map((result, rank) => {
    const describe = (word) => ({ term: word.term, caption: signed(word.term), isCorrected: word.is_corrected });
    const sides = ["query", "wording"].map((side) => [note(t(`side_${side}`)), lattice(result.words.filter((word) => word.side === side), { describe })]);
    return el("details.entry", { open: rank === 0 },
      el("summary", el("bdi", result.label), el("span.score", result.score.toFixed(2))),
      el("p.typed", result.answer), sides,
      result.behind_on.length > 0 && note(t("behind", result.behind_on.map((word) => `${word.text} ${signed(-word.lead)}`))),
      note(t("sum", signed(result.base), signed(result.logit - result.check))),
      result.check < 0 && note(t("heldBack", (1 / (1 + Math.exp(result.check - result.logit))).toFixed(2), result.score.toFixed(2))));
  });
  return card(more(t("showFigures"), note(t("figuresLegend", answer.threshold.toFixed(2))), entries));
}

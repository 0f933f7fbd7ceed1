// Comparing two texts: whether they mean the same, why, and both lattices.

import { post, problem } from "./api.js";
import { card, el, field, fill, form, more, note, signed } from "./dom.js";
import { t } from "./language.js";
import { lattice } from "./lattice.js";

const TELLING_COST = 0.3;
let last = null;

export function compareScreen(root) {
  const inputs = ["a", "b"].map((side) => el("input", { type: "text", autocomplete: "off", value: last?.[side].text ?? "" }));
  const outcome = el("div", { ariaLive: "polite" }, last && explained(last));

  async function compare() {
    const empty = inputs.find((input) => !input.value.trim());
    if (empty) return empty.focus();
    try {
      last = await post("explain", { text_a: inputs[0].value, text_b: inputs[1].value });
      fill(outcome, explained(last));
    } catch (error) {
      fill(outcome, problem(error));
    }
  }

  fill(root, card(form(compare, field(t("side_a"), inputs[0]), field(t("side_b"), inputs[1]), el("button.main", t("compare")))), outcome);
  inputs[0].focus();
}

function explained(found) {
  const kind = found.is_match ? "answer" : "none";
  const hasCosts = "logit" in found;
  return [
    el(`section.card.verdict.${kind}`, el("p.reply", t(found.is_match ? "same" : "different")),
      el("p.reason", hasCosts ? reason(found) : t(found.is_match ? "sameAsAWhole" : "differentAsAWhole")),
      found.truncated && note(t("truncated"))),
    card(el("h2", t("lattices")), note(t(hasCosts ? "costLegend" : "senseLegend")), side(found, "a", "b"), side(found, "b", "a")),
    card(more(t("showFigures"), el("p", t("scoreAgainst", found.score.toFixed(3), found.threshold.toFixed(3))),
      hasCosts && el("p", t("sum", signed(found.base), signed(found.logit))))),
  ];
}

function reason(found) {
  if (found.is_match) return t("noTellingWord");
  const words = [["a", "b"], ["b", "a"]].flatMap(([own, other]) => found[own].words.map((word) => ({ word, other })));
  const { word, other } = words.reduce((best, each) => (each.word.cost > best.word.cost ? each : best));
  if (word.cost < TELLING_COST) return t("differentAsAWhole");
  const partner = found[other].words[word.partner]?.text;
  if (word.is_moved) return t("wordMoved", word.text);
  return partner && partner !== word.text ? t("wordsDiffer", word.text, partner) : t("wordAlone", word.text);
}

function side(found, own, other) {
  const panel = el("div", { ariaLive: "polite" });
  const describe = (word) => ({
    term: -(word.cost ?? 0),
    caption: word.senses.length > 0 && t("senses", word.senses.length),
    isCorrected: Boolean(word.correction),
    onclick: () => fill(panel, wordPanel(word, found[other].words[word.partner])),
  });
  return [el("h3", t(`side_${own}`)), lattice(found[own].words, describe), panel];
}

function wordPanel(word, partner) {
  const senses = word.senses.map((sememes, index) => ({ sememes, weight: word.sense_weights[index] })).sort((a, b) => b.weight - a.weight);
  const facts = [t("cutBy", word.segmenters), partner && t("partner", partner.text), "cost" in word && t("cost", word.cost.toFixed(2))];
  return el("div.panel", el("h3", word.text), note(facts.filter(Boolean).join(" · ")),
    senses.length ? el("ol", senses.map((sense) => el("li", `${sense.sememes.join(" ")} `, el("span.score", `${Math.round(100 * sense.weight)}%`)))) : note(t("noSenses")));
}

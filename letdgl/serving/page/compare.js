// Comparing two texts: whether they mean the same, why, and both lattices.

import { post, problem } from "./api.js";
import { heatMap } from "./attention.js";
import { card, clipped, el, field, fill, form, more, note, signed, visible } from "./dom.js";
import { t } from "./language.js";
import { lattice } from "./lattice.js";

const TELLING_COST = 0.3;
const TELLING_CHANGE = 0.02, LEAST_CHANGE = 0.001;
const DECISIVE_SENSES = 5;
const PAST_THE_CUT = "the texts differ past the cut";
const KEPT_TEXTS = "letdgl-compared";
const SIDES = [["a", "b"], ["b", "a"]];
// These outlive the screen, which a change of language draws again. `reply` is always about `texts`.
const comparing = { texts: JSON.parse(sessionStorage.getItem(KEPT_TEXTS)) ?? ["", ""], reply: null, request: null, draw: null };

export function compareScreen(root) {
  const outcome = el("div", { ariaLive: "polite" });
  const inputs = comparing.texts.map((value, index) => el("input", { type: "text", autocomplete: "off", value, oninput(event) {
    comparing.texts[index] = event.target.value;
    sessionStorage.setItem(KEPT_TEXTS, JSON.stringify(comparing.texts));
    settle(null, null);
  } }));
  comparing.draw = () => {
    const { reply, request } = comparing;
    fill(outcome, request ? note(t("loading")) : reply instanceof Error ? problem(reply) : reply && explained(reply));
  };

  function compare() {
    const empty = inputs.find((input) => !input.value.trim());
    if (empty) return empty.focus();
    const request = post("explain", { text_a: inputs[0].value, text_b: inputs[1].value }).catch((error) => error);
    settle(null, request);
    request.then((reply) => comparing.request === request && settle(reply, null));
  }

  fill(root, card(form(compare, field(t("side_a"), inputs[0]), field(t("side_b"), inputs[1]), el("button.main", t("compare")))), outcome);
  comparing.draw();
  inputs[0].focus();
}

function settle(reply, request) {
  Object.assign(comparing, { reply, request });
  comparing.draw();
}

function explained(found) {
  const hasCosts = "logit" in found;
  const words = SIDES.flatMap(([own, other]) => found[own].words.map((word) => ({ word, own, partner: found[other].words[word.partner] })));
  const senses = words.flatMap(({ word, own }) => word.senses.map((sememes, index) => ({ word, own, sememes, change: word.score_changes[index] })))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change)).slice(0, DECISIVE_SENSES);
  const moving = senses.filter(({ change }) => Math.abs(change) >= LEAST_CHANGE);
  const readings = new Set(words.filter(({ word }) => word.read_as).map(({ word }) => t("readAs", short(word.text), short(word.read_as))));
  const tokens = (side) => found[side].tokens.map((token) => token.text);
  return [
    el(`section.card.verdict.${found.is_match ? "answer" : "none"}`, el("p.reply", t(found.is_match ? "same" : "different")),
      note(t("scoreAgainst", found.score.toFixed(3), found.threshold.toFixed(3))),
      el("p.reason", found.differs_past_the_cut ? t("pastTheCut") : hasCosts ? reasonByCosts(found, words) : reasonBySenses(senses[0])),
      [...readings].map((reading) => note(reading)), found.truncated && note(t("truncated"))),
    !hasCosts && moving.length > 0 && card(el("h2", t("decisive")), note(t("decisiveLegend")), el("ol.decisive", moving.map(({ word, own, sememes, change }) => (
      el("li", el("span.note", t(`side_${own}`)), " ", el("bdi", short(word.text)), " ", sememeList(sememes), el("span.score", fourPlaces(change))))))),
    card(el("h2", t("lattices")), note(t(hasCosts ? "costLegend" : "senseLegend")), legend(words), SIDES.map(([own, other]) => side(found, own, other))),
    !hasCosts && card(el("h2", t("attention")), note(t("attentionLegend")), SIDES.map(([own, other]) => (
      [el("h3", t(`reads_${own}`)), heatMap(tokens(own), tokens(other), found[own].cross_attention)]))),
    hasCosts && card(more(t("showFigures"), el("p", t("sum", signed(found.base), signed(found.logit))))),
  ];
}

const short = (text) => clipped(text, 30);
const fourPlaces = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(4)}`;
const sememeList = (sememes) => el("span.sememes", sememes.map((name) => el("bdi", visible(name))));
// A reason may begin with its words, as in "开通 and 关闭: contrary sememes".
const known = (word) => word.reason && t("known", word.reason.split(": ").at(-1));

function reasonByCosts(found, words) {
  if (found.is_match) return t("noTellingWord");
  const { word, partner } = words.reduce((best, each) => (each.word.cost > best.word.cost ? each : best));
  if (word.reason === PAST_THE_CUT) return t("pastTheCut");
  const isInBoth = partner?.text === word.text && !word.is_moved;
  if (word.cost < TELLING_COST || (isInBoth && !word.reason)) return t("differentAsAWhole");
  const [, own = word.text, other = partner?.text] = /^(.+) and (.+): [^:]+$/.exec(word.reason ?? "") ?? [];
  const blamed = word.is_moved ? t("wordMoved", short(word.text)) : other ? t("wordsDiffer", short(own), short(other)) : t("wordAlone", short(own));
  return [blamed, word.reason && t("because", known(word))];
}

function reasonBySenses(sense) {
  if (!sense) return t("noSenseAtAll");
  if (Math.abs(sense.change) < TELLING_CHANGE) return t("noTellingSense", TELLING_CHANGE);
  return t("senseMoves", short(sense.word.text), t(`side_${sense.own}`).toLowerCase(), sense.sememes.map(visible).join(" "), fourPlaces(sense.change));
}

function legend(words) {
  const sources = [...new Set(words.flatMap(({ word }) => word.segmenters))];
  return el("p.legend", el("span", el("span.badge", 2), ` ${t("badgeLegend")}`), el("span", el("span.dashed"), ` ${t("dashedLegend")}`),
    sources.map((name) => el("span", el("b", { className: `by-${name}` }, name[0].toUpperCase()), ` ${name}`)));
}

function side(found, own, other) {
  const { text, words, edges } = found[own], rest = [...text].length - Math.max(...words.map((word) => word.end));
  const describe = (word) => ({ term: -(word.cost ?? 0), isCorrected: Boolean(word.correction) });
  const panel = (word) => wordPanel(word, found[other].words[word.partner]);
  return [el("h3", t(`side_${own}`)), lattice(words, { edges, describe, panel, unread: found.truncated && rest > 0 && t("unread", rest) })];
}

function wordPanel(word, partner) {
  const senses = word.senses.map((sememes, index) => ({ sememes, weight: word.sense_weights[index], change: word.score_changes[index] })).sort((a, b) => b.weight - a.weight);
  const facts = [word.segmenters.length && t("cutBy", word.segmenters), partner && t("partner", short(partner.text)), "cost" in word && t("cost", word.cost.toFixed(2)),
    known(word), word.read_as && t("readAs", short(word.text), short(word.read_as))];
  return [el("h3", short(word.text)), note(facts.filter(Boolean).join(" · ")), senses.length ? el("ol", senses.map(({ sememes, weight, change }) => (
    el("li", sememeList(sememes), el("span.score", `${Math.round(100 * weight)}%`), " ", el("span.note", t("ifRemoved", fourPlaces(change))))))) : note(t("noSenses"))];
}

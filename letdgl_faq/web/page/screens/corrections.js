// The keeper's corrections: words that are the same, words that differ, and terms.

import { problem, state } from "../api.js";
import { change, loadFaq } from "../keeper.js";
import { actions, button, card, el, field, fill, form, note } from "../dom.js";
import { searchable } from "../widgets.js";
import { t } from "../language.js";

const RELATIONS = ["same", "different", "term"];

export function correctionsScreen(root) {
  const [word, other] = [0, 1].map(() => el("input", { type: "text", autocomplete: "off" }));
  const relation = el("select", RELATIONS.map((value) => el("option", { value }, t(`relation_${value}`))));
  const [status, buttons, hint] = [el("div"), actions(), note()];
  let edited = null;

  function show(correction) {
    edited = correction;
    [word.value, relation.value, other.value] = [correction?.word ?? "", correction?.relation ?? relation.value, correction?.other ?? ""];
    fill(buttons, el("button.main", t(correction ? "save" : "add")), correction && button(t("cancel"), () => show(null)));
    fill(status);
    relation.onchange();
    word.focus();
  }

  async function save(before, after) {
    try {
      await change("keeper/corrections", { before, after });
      await loadFaq();
      search.draw();
      if (after || before === edited) show(null);
    } catch (error) {
      fill(status, problem(error));
    }
  }

  relation.onchange = () => {
    other.disabled = relation.value === "term";
    hint.textContent = t(`relationHint_${relation.value}`);
  };
  const row = (each) => el("li.split",
    el("p", el("bdi", each.word), " ", el("span.tag", t(`relation_${each.relation}`)), " ", el("bdi", each.other)),
    actions(button(t("edit"), () => show(each), { kind: "quiet" }), button(t("remove"), () => save(each, null), { kind: "quiet" })));
  const search = searchable({
    label: t("searchCorrections"), items: () => [...state.faq.corrections].reverse(), texts: (each) => [each.word, each.other ?? ""], row, empty: t("noneYet"),
  });
  const submit = () => save(edited, { word: word.value, relation: relation.value, other: other.value });
  fill(root, state.faq.has_trial_corrections && el("p.banner", t("trialCorrections")),
    card(form(submit, el("div.columns", field(t("word"), word), field(t("relation"), relation), field(t("otherWord"), other)), hint, status, buttons)),
    card(search.input, search.list));
  show(null);
}

// What a step changed, or would change, with the old text struck through.

import { el, more, note } from "./dom.js";
import { t } from "./language.js";

const SHOWN = 8;
const MOST = 2000;
const old = (text) => text && el("del.typed", text);
const fresh = (text) => text && el("ins.typed", text);
const differing = (before, after, label) => (before ?? "") !== (after ?? "") && el("p", label && el("span.note", `${label} `), old(before), " ", fresh(after));

function entry({ before, after }) {
  const [had, has] = [before, after].map((each) => each ?? { wordings: [], extra: {} });
  const others = (one, other) => one.wordings.slice(1).filter((each) => !other.wordings.includes(each)).join(" / ");
  return [
    differing(had.wordings[0], has.wordings[0]) || el("bdi.question", has.wordings[0]),
    differing(others(had, has), others(has, had), t("moreWordings")), differing(had.answer, has.answer, t("answer")),
    Object.keys({ ...had.extra, ...has.extra }).map((name) => differing(had.extra[name], has.extra[name], name)),
  ];
}

function details(change) {
  const { kind, before, after } = change;
  if (kind === "entry") return entry(change);
  if (kind === "decision") {
    const named = (each) => each && (each.question ?? t("notCovered"));
    return [el("p.typed", change.message ?? t("deletedMessage")), el("p", old(named(before)), " → ", fresh(named(after) ?? t("undecided")))];
  }
  const shown = (each) => (kind === "correction" ? each && [each[0], t(`relation_${each[1]}`), each[2]].join(" ") : each?.toString());
  return differing(shown(before), shown(after));
}

function folded(items, row) {
  const [first, rest] = [items.slice(0, SHOWN), items.slice(SHOWN, MOST)];
  return [el("ul.changes", first.map(row)), rest.length > 0 && more(t("moreChanges", items.length - SHOWN), el("ul.changes", rest.map(row)))];
}

export const changeList = (changes) => folded(changes, (change) => (
  el("li", el("span.tag", t(change.kind === "entry" ? `entry_${change.action}` : `kind_${change.kind}`)), el("div", details(change)))
));

export const conflictList = (conflicts) => folded(conflicts, (conflict) => (
  el("li", el("div", el("bdi.question", conflict.question), note(t(`conflict_${conflict.kind}`, conflict))))
));

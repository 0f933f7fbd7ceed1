// Whether the bot is getting better, and the messages that it was asked.

import { get, send, state } from "../api.js";
import { change, loadFaq, notify, notifyError } from "../keeper.js";
import { actions, button, byId, card, el, fill, note } from "../dom.js";
import { confirmed, searchable } from "../widgets.js";
import { uploadButton } from "../uploads.js";
import { locale, t } from "../language.js";

const VERDICTS = ["answer", "suggest", "none", "hand_off"];
const DAYS_SHOWN = 31;
const percent = (part, whole) => Math.round((100 * part) / whole);
const tag = (verdict) => el(`span.tag.${verdict}`, t(`verdict_${verdict}`));

export async function progressScreen(root) {
  const { days, messages, uploaded, checks } = await get(`keeper/progress?minutes_east=${-new Date().getTimezoneOffset()}`);

  async function forget() {
    notify(t("countingCost"));
    const cost = await (await send("keeper/messages?preview=true", { method: "DELETE" })).json();
    fill(byId("notices"));
    const said = [el("p", t("forgetText", cost)), el("p", cost.checks ? t("forgetChecks", cost.checks) : cost.decided > 0 && t("forgetUnknown"))];
    if (!await confirmed(t("forget"), said, t("forget"))) return;
    await change("keeper/messages", undefined, "DELETE");
    notify(t("forgotten"));
    await loadFaq();
    state.readAt = state.faq.forgotten_at;
    await progressScreen(root);
  }

  const status = el("div");
  const upload = uploadButton(t("uploadChecks"), "checks", status, (route, file) => change(route, file).then(loadFaq).then(() => progressScreen(root)));

  fill(root,
    messages.length > 0 && thenAndNow(messages, "thenAndNow"), uploaded.length > 0 && thenAndNow(uploaded, "uploaded"),
    messages.length + uploaded.length === 0 && card(el("h2", t("noMessages")), note(t(state.faq.keep_days ? "nothingToReviewText" : "logOff"))),
    card(el("h2", t("checks")), checks ? el("p", t("checksResult", checks)) : note(t("noChecks")), actions(upload), status),
    days.length > 0 && card(el("h2", t("byDay")), el("div.bars", days.slice(-DAYS_SHOWN).reverse().map((day) => bar(day.day, day)))),
    card(el("div.split", el("h2", t("latestMessages")), button(t("forget"), () => forget().catch(notifyError), { kind: "danger" })),
      state.faq.keep_days && note(t("keptFor", state.faq.keep_days)), messages.length > 0 && messageList(messages)));
}

function thenAndNow(messages, name) {
  const counted = (key) => Object.fromEntries(VERDICTS.map((verdict) => [verdict, messages.filter((each) => each[key] === verdict).length]));
  const [then, now] = [counted("verdict"), counted("verdict_now")];
  return card(el("p.reply", t(name, percent(then.answer, messages.length), percent(now.answer, messages.length))),
    note(t(`${name}Text`, messages.length)), el("div.bars", bar(t("then"), then), bar(t("now"), now)), el("p.legend", VERDICTS.map(tag)));
}

function bar(label, counts) {
  const total = VERDICTS.reduce((sum, verdict) => sum + counts[verdict], 0);
  const parts = VERDICTS.filter((verdict) => counts[verdict]).map((verdict) => {
    const share = percent(counts[verdict], total);
    const part = el(`span.${verdict}`, { title: `${t(`verdict_${verdict}`)} ${counts[verdict]}` }, share >= 15 && `${share}%`);
    part.style.flexGrow = counts[verdict];
    return part;
  });
  return [el("span", label), el("div.stack", parts), el("span.note", t("messages", total), counts.picked > 0 && t("picks", counts.picked))];
}

function messageList(messages) {
  const when = (message) => new Date(1000 * message.time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
  const row = (message) => el("li.split",
    el("div", el("p.typed", message.text), note(when(message), message.picked !== null ? ` · ${message.picked ? t("picked", message.picked) : t("pickedNone")}` : message.verdict === "answer" && ` · ${message.nearest}`)),
    tag(message.verdict));
  const { input, list } = searchable({ label: t("searchMessages"), items: () => messages, texts: (each) => [each.text], row, step: 10 });
  return [input, list];
}

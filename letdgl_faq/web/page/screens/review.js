// Deciding the messages that are most worth it, one at a time, and undoing decisions.

import { problem, state } from "../api.js";
import { allSaved, change, decide, downloadButton, loadFaq, notify, notifyError, study } from "../keeper.js";
import { actions, button, card, el, fill, more, note } from "../dom.js";
import { searchable } from "../widgets.js";
import { chooseEntry, editEntry, entryLabel } from "../editor.js";
import { t } from "../language.js";

// Some more are asked for than are shown, to take the place of skipped ones.
const ROUND = 20;
const MOST_ASKED = 500;
const skipped = new Set();

export async function reviewScreen(root) {
  const desk = el("div");
  const decisions = decisionList();
  let waiting = [], done = [], total = 0;
  const refresh = () => allSaved().then(loadFaq).then(decisions.draw).catch(notifyError);

  async function nextRound() {
    const status = note(t("loading"));
    fill(desk, card(status));
    try {
      await allSaved();
      const found = await study(`keeper/review?count=${Math.min(ROUND + skipped.size, MOST_ASKED)}`, status);
      waiting = (found?.messages ?? []).filter((message) => !skipped.has(message.text)).slice(0, ROUND);
      [done, total] = [[], waiting.length];
      draw();
    } catch (error) {
      fill(desk, problem(error));
    }
  }

  // The next message shows at once. One whose decision could not be saved comes back.
  async function settle(message, saving) {
    const step = { message, isSaved: saving.then(Boolean, (error) => { notifyError(error); return false; }) };
    waiting = waiting.filter((each) => each !== message);
    done.push(step);
    draw();
    if (await step.isSaved) return refresh();
    if (!done.includes(step)) return;
    done = done.filter((each) => each !== step);
    waiting.splice(1, 0, message);
    draw();
  }

  function skip(message) {
    skipped.add(message.text);
    done.push({ message: waiting.shift() });
    draw();
  }

  async function undo() {
    const { message, isSaved } = done.pop();
    skipped.delete(message.text);
    waiting.unshift(message);
    draw();
    if (isSaved) await change("keeper/undo", { messages: [message.text] }).then(refresh, notifyError);
  }

  function draw() {
    const [message] = waiting;
    const back = done.length > 0 && button(t("undo"), undo, { key: "U" });
    if (!message) {
      const again = () => { skipped.clear(); nextRound(); };
      return fill(desk, card(el("h2", t(total ? "roundDone" : "nothingToReview")),
        note(t(total ? "roundDoneText" : state.faq.keep_days ? "nothingToReviewText" : "logOff")),
        actions(button(t(total ? "nextRound" : "refresh"), total ? nextRound : again, { kind: "main", key: "R" }), back)));
    }
    const texts = [message.text];
    const choose = (entry) => entry !== undefined && settle(message, decide(texts, entry));
    fill(desk, el("section.card.desk",
      note(t("reviewPlace", done.length + 1, total, message.stands_for)), el("p.message.typed", message.text), el("h3", t("whichEntry")),
      el("ul.rows", message.suggestions.map((entry, index) => (
        el("li", button(el("span", entryLabel(entry)), () => choose(entry), { kind: "choice.keyed", key: String(index + 1) }))
      ))),
      actions(
        button(t("otherEntry"), async () => choose(await chooseEntry(message.text)), { key: "E" }),
        button(t("newEntry"), async () => await editEntry({ messages: texts }) && settle(message, Promise.resolve(true)), { key: "N" }),
        button(t("notCovered"), () => choose(null), { key: "X" }),
        button(t("skip"), () => skip(message), { key: "S" }), back)));
  }

  fill(root, desk, card(decisions.element), card(inExcel(() => refresh().then(nextRound))));
  await nextRound();
}

function decisionList() {
  const title = el("span");
  const questionOf = (decision) => (decision.entry === null ? t("notCovered") : state.faq.entries[decision.entry].wordings[0]);
  const undo = (decision) => () => change("keeper/undo", { messages: [decision.text] }).then(loadFaq).then(draw, notifyError);
  const row = (decision) => el("li.split", el("div", el("p.typed", decision.text), note(`→ ${questionOf(decision)}`)),
    button(t("undo"), undo(decision), { kind: "quiet" }));
  const texts = (decision) => [decision.text, questionOf(decision)];
  const search = searchable({ label: t("searchDecisions"), items: () => state.faq.decisions, texts, row, empty: t("noneYet") });

  function draw() {
    title.textContent = t("decisions", state.faq.decisions.length);
    search.draw();
  }

  draw();
  return { element: more(title, search.input, search.list), draw };
}

function inExcel(onLearnt) {
  const status = el("div");
  const file = el("input", { type: "file", accept: ".xlsx,.xls,.csv,.tsv", hidden: true });
  file.onchange = async () => {
    const [sheet] = file.files;
    try {
      const report = await change(`keeper/review.${encodeURIComponent(sheet.name.split(".").pop().toLowerCase())}`, sheet);
      fill(status);
      notify(t("sheetLearnt", report));
      onLearnt();
    } catch (error) {
      fill(status, problem(error));
    }
    file.value = "";
  };
  return more(t("inExcel"), actions(downloadButton(t("downloadSheet"), "keeper/review.xlsx"), button(t("uploadSheet"), () => file.click())), file, status);
}

// Deciding the messages that are most worth it, one at a time, and undoing decisions.

import { problem, state } from "../api.js";
import { allSaved, change, decide, downloadButton, loadFaq, notify, notifyError, study, undo } from "../keeper.js";
import { actions, button, card, el, fill, more, note } from "../dom.js";
import { searchable } from "../widgets.js";
import { chooseEntry, editEntry, entryLabel } from "../editor.js";
import { uploadButton } from "../uploads.js";
import { t } from "../language.js";

// Some more are asked for than are shown, to take the place of skipped ones.
const ROUND = 20;
const MOST_ASKED = 500;
const skipped = new Set();

export async function reviewScreen(root) {
  const desk = el("div");
  const decisions = decisionList();
  // A double click's second half would land on the next message, which the keeper has not seen.
  desk.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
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
    const step = { message, saved: saving.catch(notifyError) };
    waiting = waiting.filter((each) => each !== message);
    done.push(step);
    draw();
    if (await step.saved) return refresh();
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

  // The whole step is taken back, with any entry that it made. The message returns only once that is so.
  async function goBack() {
    const last = done.pop();
    const report = await last.saved;
    if (report?.step && !await undo(report.step).catch(notifyError)) return done.push(last);
    skipped.delete(last.message.text);
    waiting.unshift(last.message);
    draw();
    refresh();
  }

  function draw() {
    const [message] = waiting;
    const back = done.length > 0 && button(t("undo"), goBack, { key: "U" });
    if (!message) {
      const again = () => { skipped.clear(); nextRound(); };
      return fill(desk, card(el("h2", t(total ? "roundDone" : "nothingToReview")),
        note(t(total ? "roundDoneText" : state.faq.keep_days ? "nothingToReviewText" : "logOff")),
        actions(button(t(total ? "nextRound" : "refresh"), total ? nextRound : again, { kind: "main", key: "R" }), back)));
    }
    const texts = [message.text];
    const choose = (entry) => entry !== undefined && settle(message, decide(texts, entry));
    fill(desk, el("section.card.desk",
      note(t("reviewPlace", done.length + 1, total, message.stands_for)), el("p.message.typed", message.text),
      message.was_rejected && el("p", el("span.tag.none", t("wasRejected"))), el("h3", t("whichEntry")),
      el("ul.rows", message.suggestions.map((entry, index) => (
        el("li", button(el("span", entryLabel(entry)), () => choose(entry), { kind: "choice.keyed", key: String(index + 1) }))
      ))),
      actions(
        button(t("otherEntry"), async () => choose(await chooseEntry(message.text)), { key: "E" }),
        button(t("newEntry"), async () => { const report = await editEntry({ messages: texts }); if (report) settle(message, Promise.resolve(report)); }, { key: "N" }),
        button(t("notCovered"), () => choose(null), { key: "X" }),
        button(t("skip"), () => skip(message), { key: "S" }), back)));
  }

  fill(root, desk, card(decisions.element), card(inExcel(() => refresh().then(nextRound))));
  await nextRound();
}

function decisionList() {
  const title = el("span");
  const questionOf = (decision) => (decision.entry === null ? t("notCovered") : state.faq.entries[decision.entry].wordings[0]);
  const seen = (decision) => state.faq.entries[decision.entry]?.id ?? "";
  const takeBack = (decision, id) => (event) => (
    event.detail < 2 && change("keeper/undo", { messages: [decision.id], seen: id }).then(loadFaq).then(draw, notifyError)
  );
  const row = (decision) => el("li.split", el("div", el("p.typed", decision.text ?? t("deletedMessage")), note(`→ ${questionOf(decision)}`)),
    button(t("undo"), takeBack(decision, seen(decision)), { kind: "quiet" }));
  const texts = (decision) => [decision.text ?? "", questionOf(decision)];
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
  const upload = uploadButton(t("uploadSheet"), "review", status, async (route, file) => {
    const report = await change(route, file);
    if (!report) return;
    notify(t("sheetLearnt", report));
    onLearnt();
  });
  return more(t("inExcel"), actions(downloadButton(t("downloadSheet"), "keeper/review.xlsx"), upload), status);
}

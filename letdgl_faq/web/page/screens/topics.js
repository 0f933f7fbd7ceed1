// What customers ask that the FAQ does not cover, largest group first.

import { state } from "../api.js";
import { decide, downloadButton, notify, notifyError, study } from "../keeper.js";
import { actions, button, card, el, fill, note } from "../dom.js";
import { chooseEntry, editEntry } from "../editor.js";
import { logUpload } from "../uploads.js";
import { t } from "../language.js";

export async function topicsScreen(root) {
  const found = await study("keeper/topics", root.firstChild);
  if (!found) return;
  // A group may mix questions, and a ticked message gets its answer for certain, so the keeper ticks the others.
  let topics = found.topics.map((topic) => (
    { ...topic, examples: [...new Set([topic.question, ...topic.examples])], ticked: new Set([topic.question]) }
  ));

  // The keys act on the first topic.
  function topicCard(topic, index) {
    const keyed = (key) => ({ key: index === 0 ? key : undefined });
    const drop = () => { topics = topics.filter((each) => each !== topic); draw(); };
    const act = (work) => async () => {
      const texts = topic.examples.filter((text) => topic.ticked.has(text));
      if (!texts.length) return notify(t("tickOne"));
      if (await work(texts).catch(notifyError)) { notify(t("saved")); drop(); }
    };
    const example = (text, place) => {
      const onchange = () => topic.ticked[box.checked ? "add" : "delete"](text);
      const box = el("input", { type: "checkbox", checked: topic.ticked.has(text), onchange });
      if (index === 0) box.setAttribute("aria-keyshortcuts", place + 1);
      return el("li", el("label.tick", box, index === 0 && el("kbd", { ariaHidden: "true" }, place + 1), el("span.typed", text)));
    };
    return el("section.card.topic",
      el("div.split", el("h2.typed", topic.question), el("span.tag", t("messages", topic.size))),
      el("p.chips", topic.keywords.map((word) => el("span", word))), el("ul", topic.examples.map(example)),
      actions(
        button(t("newEntry"), act((messages) => editEntry({ messages })), keyed("N")),
        button(t("existingEntry"), act(async (texts) => { const entry = await chooseEntry(topic.question); return entry && decide(texts, entry); }), keyed("E")),
        button(t("notCovered"), act((texts) => decide(texts, null, { is_for_topic: true })), keyed("X")),
        button(t("skip"), drop, keyed("S"))));
  }

  const status = el("div");
  const upload = logUpload(status, () => topicsScreen(root).catch(notifyError));

  function draw() {
    if (!topics.length) return fill(root, card(el("h2", t("noTopics")), note(t(state.faq.keep_days ? "noTopicsText" : "logOff")), actions(upload), status));
    fill(root, note(t("topicsIntro")), actions(downloadButton(t("downloadSheet"), "keeper/topics.xlsx"), upload), status, topics.map(topicCard));
  }

  draw();
}

// The customers' chat. It holds no key, and remembers only the last menu.

import { button, byId, el } from "../page/dom.js";

const [turns, input] = [byId("turns"), byId("message")];
const NONE_OF_THEM = "都不是";
let menu = {};

function show(kind, ...content) {
  turns.append(el(`div.turn.typed.${kind}`, content));
  turns.scrollTop = turns.scrollHeight;
}

// The numbered lines of the keeper's reply become buttons, which go on working further up the page.
function showReply({ text, suggestions = [] }, own) {
  const lines = suggestions.map((label, index) => `${index + 1}. ${label}`);
  const [before, after] = lines.length ? text.split(lines.join("\n")) : [text];
  const choices = lines.map((line, index) => button(line, () => send(String(index + 1), own, suggestions[index])));
  show("bot", before.trim(), choices, lines.length > 0 && button(NONE_OF_THEM, () => send(NONE_OF_THEM, own)), after?.trim());
}

async function send(text, earlier, shown = text) {
  show("own", shown);
  const body = JSON.stringify({ text, ...earlier });
  const response = await fetch("chat/message", { method: "POST", headers: { "Content-Type": "application/json" }, body }).catch(() => null);
  if (!response?.ok) {
    input.value ||= shown;
    return show("problem", response?.status === 429 ? "消息太频繁，请稍后再试。" : "暂时无法回答，请稍后再试。");
  }
  const reply = await response.json();
  menu = reply.menu;
  showReply(reply, menu);
}

byId("asking").onsubmit = (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text) send(text, menu);
};
fetch("chat/greeting").then((response) => response.json()).then((reply) => turns.children.length || showReply(reply));

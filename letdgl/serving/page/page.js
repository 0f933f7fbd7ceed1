"use strict";

const TEXTS = {
  zh: {
    title: "问答库测试台", otherLanguage: "English", ask: "提问", prompt: "输入一个问题",
    size: (faq) => `${faq.entries} 个条目，阈值 ${faq.threshold.toFixed(2)}`,
    noFaq: "本服务只加载了模型，没有问答库。请用 letdgl faq build 生成的目录启动。",
    noAnswer: "没有答案", noContent: "消息中没有文字或数字。",
    below: (threshold) => `没有条目达到阈值 ${threshold}。`,
    entries: "最接近的条目", legend: "绿色的词支持该条目，红色的词反对；橙框表示你的纠正起了作用。",
    query: "问题", wording: "最接近的问法", behind: "落后在：",
    sum: (base, logit) => `整体 ${base}，加上各词共 ${logit}，经 sigmoid 即为得分。`,
    unanswered: "最近未能回答的问题", refresh: "刷新", download: "下载表格", none: "暂时没有。",
    unansweredNote: "只保存在本进程的内存中。填好答案后加入问答表，再重新构建即可。",
    nearest: "最接近：", times: (n) => `${n} 次`, failed: "请求失败：",
  },
  en: {
    title: "Try the FAQ", otherLanguage: "中文", ask: "Ask", prompt: "Type a question",
    size: (faq) => `${faq.entries} entries, with a threshold of ${faq.threshold.toFixed(2)}`,
    noFaq: "This service holds a run and no FAQ. Serve a folder that letdgl faq build wrote.",
    noAnswer: "No answer", noContent: "The message has no letter or digit.",
    below: (threshold) => `No entry reaches the threshold of ${threshold}.`,
    entries: "The nearest entries",
    legend: "Green words speak for an entry, and red ones against it. An orange ring is your correction.",
    query: "The question", wording: "Its nearest wording", behind: "Behind on: ",
    sum: (base, logit) => `The texts as a whole give ${base}, and with the words ${logit}, whose sigmoid is the score.`,
    unanswered: "Recent unanswered questions", refresh: "Refresh", download: "Download as a sheet", none: "None yet.",
    unansweredNote: "They are kept in this process's memory only. Add them to your sheet with answers, and build again.",
    nearest: "Nearest: ", times: (n) => (n === 1 ? "once" : `${n} times`), failed: "The request failed: ",
  },
};
const FULL_HEAT = 2;
const state = { language: navigator.language.startsWith("zh") ? "zh" : "en", info: null, answer: null, unanswered: [], asked: 0 };
const byId = (id) => document.getElementById(id);
const signed = (number) => (Math.abs(number) < 0.05 ? "0" : `${number > 0 ? "+" : "−"}${Math.abs(number).toFixed(1)}`);

// Strings become text nodes, so nothing that a user wrote is ever parsed as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

async function call(route, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // A page opened as user:password@host may not fetch a relative address.
  const response = await fetch(new URL(route, location.origin + location.pathname), options);
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

// Overlapping words share a stretch, in which each lies over its own characters.
function lattice(words) {
  const drawn = element("div", "lattice");
  let stretch, first, end = 0;
  for (const word of words) {
    if (word.start >= end) {
      stretch = drawn.appendChild(element("div", "stretch"));
      first = word.start;
    }
    end = Math.max(end, word.end);
    const classes = `word ${word.term > 0 ? "for" : "against"}${word.is_corrected ? " corrected" : ""}`;
    const box = element("div", classes, element("bdi", "", word.text), element("small", "", signed(word.term)));
    box.style.gridColumn = `${word.start - first + 1} / ${word.end - first + 1}`;
    box.style.setProperty("--heat", Math.min(Math.abs(word.term) / FULL_HEAT, 1));
    stretch.append(box);
  }
  return drawn;
}

function entry(result, rank, says) {
  const leads = result.behind_on.map((word) => `${word.text} ${signed(-word.lead)}`).join(", ");
  const title = element("span", "", element("bdi", "", result.question), element("p", "note", leads && says.behind + leads));
  const details = element("details", "entry", element("summary", "", title, element("span", "score", result.score.toFixed(2))));
  details.open = rank === 0;
  details.append(element("p", "", result.answer ?? ""));
  for (const side of ["query", "wording"]) {
    details.append(element("p", "note", says[side]), lattice(result.words.filter((word) => word.side === side)));
  }
  details.append(element("p", "note", says.sum(signed(result.base), signed(result.logit))));
  return details;
}

function outcome(answer, says) {
  const [best] = answer.results;
  const extras = Object.entries(best?.extra ?? {}).filter(([, value]) => value).map((extra) => extra.join(": "));
  const verdict = answer.is_match
    ? element("section", "card answered", element("p", "answer", best.answer ?? best.question), element("p", "note", extras.join(" · ")))
    : element("section", "card refused", element("p", "answer", says.noAnswer),
        element("p", "note", best ? says.below(answer.threshold.toFixed(2)) : says.noContent));
  if (!best) return [verdict];
  const entries = answer.results.map((result, rank) => entry(result, rank, says));
  return [verdict, element("section", "card", element("h2", "", says.entries), element("p", "note", says.legend), ...entries)];
}

function unansweredItem(item, says) {
  const again = element("button", "quiet", item.query);
  again.addEventListener("click", () => {
    byId("query").value = item.query;
    byId("ask").requestSubmit();
    byId("ask").scrollIntoView();
  });
  const when = new Date(item.time).toLocaleString(document.documentElement.lang);
  return element("li", "", again, element("p", "note", `${says.times(item.times)} · ${when} · ${says.nearest}${item.nearest}`));
}

function render() {
  const says = TEXTS[state.language];
  document.documentElement.lang = state.language === "zh" ? "zh-Hans" : "en";
  for (const each of document.querySelectorAll("[data-says]")) each.textContent = says[each.dataset.says];
  byId("query").placeholder = byId("query").ariaLabel = says.prompt;
  byId("size").textContent = state.info ? (state.info.faq ? says.size(state.info.faq) : says.noFaq) : "";
  byId("ask").hidden = byId("recent").hidden = state.info?.faq === null;
  byId("outcome").replaceChildren(...(state.answer ? outcome(state.answer, says) : []));
  const items = state.unanswered.map((item) => unansweredItem(item, says));
  byId("unanswered").replaceChildren(...(items.length ? items : [element("li", "note", says.none)]));
}

async function update(query) {
  const turn = ++state.asked;
  try {
    const answer = query === undefined ? state.answer : await call("faq/ask", { query, top: 4 });
    const [info, unanswered] = await Promise.all([call("info"), call("faq/unanswered")]);
    if (turn !== state.asked) return;
    Object.assign(state, { answer, info, unanswered });
    byId("error").hidden = true;
  } catch (error) {
    state.answer = null;
    Object.assign(byId("error"), { hidden: false, textContent: TEXTS[state.language].failed + error.message });
  }
  render();
}

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  update(byId("query").value);
});
byId("refresh").addEventListener("click", () => update());
byId("language").addEventListener("click", () => {
  state.language = state.language === "zh" ? "en" : "zh";
  render();
});
render();
update();

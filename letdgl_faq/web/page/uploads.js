// Files that the keeper gives: an FAQ sheet, a filled review, a log, or test questions.

import { problem, send } from "./api.js";
import { changeList, conflictList } from "./changes.js";
import { actions, button, el, field, fill, note } from "./dom.js";
import { change, loadFaq, notify, notifyWithUndo } from "./keeper.js";
import { t } from "./language.js";
import { dialog } from "./widgets.js";

const KINDS = ["xlsx", "xls", "csv", "tsv", "txt", "md", "json", "jsonl"];

// `take` is given the route and the file, and `status` shows what went wrong.
export function uploadButton(label, name, status, take, kind = "plain") {
  const input = el("input", { type: "file", accept: KINDS.map((each) => `.${each}`).join(), hidden: true, name });
  input.onchange = async () => {
    const [file] = input.files;
    const ending = file.name.split(".").pop().toLowerCase();
    fill(status, note(t("readingFile")));
    try {
      if (!KINDS.includes(ending)) throw { code: "file_kind", kinds: KINDS };
      await take(`keeper/${name}.${ending}`, file);
      fill(status);
    } catch (error) {
      fill(status, problem(error));
    }
    input.value = "";
  };
  return [button(label, () => input.click(), { kind }), input];
}

// Shows what the sheet would change, and applies exactly that.
export const sheetUpload = (status, redraw, kind) => uploadButton(t("uploadFaq"), "faq", status, async (route, file) => {
  const ways = { prefer_sheet: false, only_add: false };
  for (;;) {
    const address = `${route}?${new URLSearchParams(ways)}`;
    const preview = await (await send(`${address}&preview=true`, { method: "POST", body: file })).json();
    const choice = await previewDialog(preview, ways);
    if (!choice) return;
    if (choice in ways) ways[choice] = !ways[choice];
    else {
      const report = await change(`${address}&version=${preview.version}`, file).catch((error) => {
        if (error.code !== "stale_preview") throw error;
        notify(t("error_stale_preview"));
      });
      if (report === null) return;
      if (report) return loadFaq().then(() => { redraw(); notifyWithUndo(t("sheetApplied", report.changes.length), report, redraw); });
    }
  }
}, kind);

const previewDialog = ({ changes, conflicts }, { prefer_sheet: prefers, only_add: adds }) => dialog(t("previewTitle", changes.length), (close) => [
  changeList(changes),
  conflicts.length > 0 && [el("h3", t("conflictsTitle")), conflictList(conflicts)],
  actions(changes.length > 0 && button(t("apply"), () => close("apply"), { kind: "main" }),
    (prefers || conflicts.length > 0) && button(t(prefers ? "keepEdits" : "preferSheet"), () => close("prefer_sheet")),
    (adds || changes.some((each) => each.action === "removed")) && button(t(adds ? "alsoRemove" : "onlyAdd"), () => close("only_add")),
    button(t("cancel"), () => close())),
]);

// The column and the shop's account are asked for only once a log could not be read without them.
export function logUpload(status, then, kind) {
  const [column, staff] = [0, 1].map(() => el("input", { type: "text", autocomplete: "off" }));
  const asking = el("div.wide", { hidden: true }, field(t("logColumn"), column, t("logColumnHint")), field(t("logStaff"), staff, t("logStaffHint")));
  return [uploadButton(t("uploadLog"), "log", status, async (route, file) => {
    const report = await change(`${route}?column=${encodeURIComponent(column.value.trim())}&staff=${encodeURIComponent(staff.value)}`, file).catch((error) => {
      asking.hidden = false;
      throw error;
    });
    notify(t("logTaken", report.messages));
    then();
  }, kind), asking];
}

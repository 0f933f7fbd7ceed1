// The FAQ's entries: searching, adding and editing them, and their sheet.

import { state } from "../api.js";
import { downloadButton, notifyWithUndo } from "../keeper.js";
import { actions, button, card, el, fill, note } from "../dom.js";
import { searchable } from "../widgets.js";
import { editEntry, entryLabel, entryTexts } from "../editor.js";
import { sheetUpload } from "../uploads.js";
import { t } from "../language.js";

export function entriesScreen(root) {
  const [size, status] = [note(), el("div")];
  const edit = (entry) => async () => {
    const report = await editEntry({ entry });
    if (report?.isRemoved) notifyWithUndo(t("entryRemoved"), report, draw);
    draw();
    search.input.focus();
  };
  const row = (entry) => el("li", button(
    [entryLabel(entry), entry.wordings.length > 1 && el("span.note", t("wordings", entry.wordings.length))], edit(entry), { kind: "choice" },
  ));
  const search = searchable({ label: t("searchEntries"), items: () => state.faq.entries, texts: entryTexts, row });

  function draw() {
    size.textContent = t("entries", state.faq.entries.length);
    search.draw();
  }

  fill(root, actions(button(t("addEntry"), edit(), { kind: "main", key: "N" }), downloadButton(t("downloadSheet"), "keeper/faq.xlsx"),
    sheetUpload(status, draw), size), status, card(search.input, search.list));
  draw();
}

// The FAQ's entries: searching, adding and editing them, and downloading the sheet.

import { state } from "../api.js";
import { downloadButton } from "../keeper.js";
import { actions, button, card, el, fill, note } from "../dom.js";
import { searchable } from "../widgets.js";
import { editEntry, entryLabel, entryTexts } from "../editor.js";
import { t } from "../language.js";

export function entriesScreen(root) {
  const size = note();
  const edit = (entry) => async () => { await editEntry({ entry }); draw(); search.input.focus(); };
  const row = (entry) => el("li", button(
    [entryLabel(entry), entry.wordings.length > 1 && el("span.note", t("wordings", entry.wordings.length))], edit(entry), { kind: "choice" },
  ));
  const search = searchable({ label: t("searchEntries"), items: () => state.faq.entries, texts: entryTexts, row });

  function draw() {
    size.textContent = t("entries", state.faq.entries.length);
    search.draw();
  }

  fill(root, actions(button(t("addEntry"), edit(), { kind: "main", key: "N" }), downloadButton(t("downloadSheet"), "keeper/faq.xlsx"), size),
    card(search.input, search.list));
  draw();
}

// The first screen of an FAQ that has no entries yet.

import { state } from "../api.js";
import { actions, button, card, el, fill, note } from "../dom.js";
import { editEntry } from "../editor.js";
import { t } from "../language.js";
import { logUpload, sheetUpload } from "../uploads.js";

export function startScreen(root) {
  const status = el("div");
  const open = (name) => () => { location.hash = name; };
  const way = (name, ...controls) => card(el("h2", t(`start_${name}`)), note(t(`start_${name}Text`)), actions(controls));
  fill(root, status,
    way("sheet", sheetUpload(status, () => state.faq.entries.length && open("entries")(), "main")),
    way("log", logUpload(status, open("topics"), "main")),
    way("entry", button(t("addEntry"), async () => await editEntry({}) && open("entries")())));
}

// The page's language, which follows the browser's until the keeper chooses.

import en from "./en.js";
import zh from "./zh.js";

const TEXTS = { en, zh };
let language = localStorage.getItem("letdgl-language");
if (!TEXTS[language]) language = navigator.language.startsWith("zh") ? "zh" : "en";

export const locale = () => (language === "zh" ? "zh-Hans" : "en");
export const has = (name) => name in TEXTS[language];

export function t(name, ...values) {
  const text = TEXTS[language][name];
  return typeof text === "function" ? text(...values) : text;
}

// An application adds its own texts, and may replace ours.
export const addTexts = (more) => Object.keys(TEXTS).forEach((name) => Object.assign(TEXTS[name], more[name]));

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("letdgl-language", language);
}

const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

export default {
  // The frame
  keyHint: "The keeper's key opens the workbench. The key of chat clients only lets you ask.",
  faqTitle: "FAQ workbench",
  tab_ask: "Try", tab_review: "Review", tab_topics: "Topics", tab_entries: "Entries", tab_corrections: "Corrections",
  tab_replies: "Replies", tab_progress: "Progress",
  saving: "Saving…", saved: "Saved", close: "Close", cancel: "Cancel", save: "Save", add: "Add", edit: "Edit",
  remove: "Remove", undo: "Undo", skip: "Skip", refresh: "Look again", noneYet: "None yet.", noneFound: "Nothing was found.",
  showMore: (n) => `Show more (${n} left)`, downloadSheet: "Download the sheet", messages: (n) => counted(n, "message"),

  // Trying a question
  ask: "Ask", askPrompt: "Type a question as a customer would",
  askIntro: (n) => `The FAQ has ${counted(n, "entry", "entries")}.`,
  askIntroKeeper: (n) => `The FAQ has ${counted(n, "entry", "entries")}. What you try here is not logged.`,
  verdict_answer: "Answered", verdict_suggest: "Asked back", verdict_none: "No answer", fromEntry: (question) => `From the entry “${question}”`,
  cause_exact: "The FAQ has this very question.",
  cause_sure: "One entry fits much better than any other.",
  cause_differs: (words) => `The message says “${words.query}” where the entry says “${words.entry}”.`,
  cause_added: (words) => `The message says “${words.query}”, and the entry does not.`,
  cause_missing: (words) => `The entry says “${words.entry}”, and the message does not.`,
  cause_several: "The message holds more than one question.",
  cause_shared: "More than one entry has this very question.",
  cause_cut: "The message is too long to be read whole.",
  cause_unsure: "No entry fits well enough to be sure.",
  cause_empty: "The entry that fits has no answer yet.",
  cause_not_covered: "Messages like this one were marked as not covered.",
  cause_far: "No entry is close.",
  cause_no_text: "The message has no letter or digit.",
  teach: "Teach it the right answer", teachIfWrong: "If this is wrong", itIs: (n) => `It is no. ${n}`, learnt: "Learnt, and in use now.",
  side_query: "The message", side_wording: "The entry's nearest wording",
  figuresLegend: (threshold) => `An answer needs a score of ${threshold}. Green words speak for an entry, and red ones against it. An orange ring is your correction.`,
  behind: (words) => `Behind the first on: ${words.join(", ")}`,

  // Reviewing
  reading: (n) => `Reading new messages: ${n.toLocaleString("en")} left…`,
  reviewPlace: (at, total, n) => `${at} of ${total} · stands for ${counted(n, "message")}`, whichEntry: "Which entry answers it?",
  otherEntry: "Another entry", existingEntry: "An existing entry", newEntry: "New entry", notCovered: "Not covered",
  roundDone: "This round is done", roundDoneText: "The next round is chosen from what the bot has just learnt.", nextRound: "Next round",
  nothingToReview: "Nothing to review", nothingToReviewText: "Customers' messages appear here once a chat client has sent some.",
  logOff: "The service was started with its message log turned off.",
  decisions: (n) => `Decisions so far (${n})`, searchDecisions: "Search the decisions", replaceDecision: "Replace that decision",
  checksChanged: (fixed, broken) => `Your test questions: ${fixed} fixed, ${broken.length} broken. ${broken.slice(0, 3).join(" / ")}`,
  inExcel: "Review in Excel instead", uploadSheet: "Upload the filled sheet",
  sheetLearnt: (report) => `${report.decided} decided for an entry, ${report.not_covered} not covered, ${counted(report.new_entries.length, "new entry", "new entries")}.`,

  // Topics
  topicsIntro: "What customers ask that the FAQ does not cover, largest first. Tick the messages that one answer suits, and decide them together.",
  noTopics: "No open topics", noTopicsText: "The logged messages hold no group of questions that the FAQ does not cover.",
  tickOne: "Tick at least one message.",

  // Entries
  entries: (n) => counted(n, "entry", "entries"), wordings: (n) => counted(n, "wording"), searchEntries: "Search questions and answers",
  chooseEntry: "Choose the entry", addEntry: "Add an entry", editEntry: "Edit the entry",
  question: "Question", answer: "Answer", otherWordings: "Other wordings, one a line", questionHint: "Customers see it as a suggestion.",
  questionHintPrivate: "Every customer may see it as a suggestion, so write it in your own words, with no name or number of anyone's.",
  editorKeys: "Ctrl+Enter saves, and Esc cancels.", removeEntry: "Remove this entry?",
  removeEntryText: (question) => `“${question}” goes for good, with its wordings and its decisions.`,

  // Corrections
  word: "Word", relation: "Relation", otherWord: "Other word", searchCorrections: "Search the corrections",
  relation_same: "means the same as", relation_different: "differs from", relation_term: "is a term",
  relationHint_same: "The two are read as one word, such as 顺丰 and SF.",
  relationHint_different: "A message with one of them never gets the answer for the other, such as 房贷 and 车贷.",
  relationHint_term: "It is kept whole when a text is cut into words, such as a product's name.",
  trialCorrections: "The service was started with --words, and follows that file. What you change here is stored, and applies once it runs without it.",

  // Replies
  repliesIntro: "These are the words that chat clients get from the chat route.", restoreDefault: "Restore the default",
  replyFor_answer: "When it answers", replyFor_suggest: "When it asks back", replyFor_none: "When it has no answer",
  replyHint_answer: "{answer} stands for the entry's answer, and {question} for its question.",
  replyHint_suggest: "{suggestions} stands for up to three numbered questions. The customer picks one by its number.",
  replyHint_none: "Tell customers here how to reach a person.",

  // Progress
  thenAndNow: (then, now) => `Answered: ${then}% then, ${now}% now`, then: "Then", now: "Now",
  thenAndNowText: (n) => `The latest ${counted(n, "message")}, as they fared when they came, and asked again now. Only test questions tell whether answers are right.`,
  checks: "Your test questions",
  checksResult: (checks) => `${checks.right} of ${checks.questions} are handled rightly, and ${checks.wrong} get a wrong answer.`,
  noChecks: "There are none. Store some with letdgl faq build --check, and each decision says which it fixed or broke.",
  byDay: "Day by day", picks: (n) => `, ${n} picked`, picked: (question) => `picked “${question}”`, noMessages: "No messages yet",
  latestMessages: "The latest messages", searchMessages: "Search these messages", keptFor: (days) => `Messages are deleted after ${counted(days, "day")}.`,
  forget: "Delete the log", forgetText: "Every logged message goes for good, and so do those that the index was built with. Your decisions stay.",

  // Errors, by the service's codes
  error_asking_key: "That key only lets you ask. Sign in with the keeper's key.",
  error_keeping_closed: "The workbench is closed. To open it, start the service with a key in LETDGL_KEEPER_KEY.",
  error_read_only: "The FAQ's folder is read-only here, so nothing can be changed.",
  error_not_saved: "The change could not be saved, and the FAQ is as it was. The disk may be full.",
  error_log_unavailable: "The message log cannot be reached just now. Customers still get their answers.",
  error_no_faq: "This service holds a model and no FAQ.",
  error_no_wording: "An entry needs a question, and each wording needs a letter or a digit.",
  error_no_answer: "Write the answer too.",
  error_last_entry: "That is the last entry, and an FAQ needs one.",
  error_entry_gone: "Someone has removed or rewritten that entry meanwhile. Nothing was changed.",
  error_entry_changed: "Someone has changed this entry meanwhile, and nothing of yours is saved yet. Theirs is below. Saving again replaces their answer.",
  error_wording_taken: (error) => `“${error.wording}” already belongs to the entry “${error.question}”. Edit that entry instead.`,
  error_decided_otherwise: "This has already been decided otherwise",
  error_bad_word: (error) => `Fill in each word, with at most ${error.limit} characters.`,
  error_contradiction: "That contradicts another correction: two words cannot be both the same and different.",
  error_no_slot: (error) => `This reply must hold ${error.slot}.`,
  error_reply_changed: "Someone has changed this reply meanwhile, to the one below. Saving again replaces it.",
  error_bad_sheet: "The sheet could not be understood, and nothing was changed. The details name the rows.",
};

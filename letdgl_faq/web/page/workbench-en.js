import { t } from "./language.js";

const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

const fared = (checks) => `${checks.right} right and ${checks.wrong} answered wrongly`;
const quoted = (text) => (text ? `“${text}”` : "nothing");

export default {
  // The frame
  faqTitle: "FAQ workbench",
  tab_ask: "Try", tab_review: "Review", tab_topics: "Topics", tab_entries: "Entries", tab_corrections: "Corrections",
  tab_replies: "Replies", tab_progress: "Progress", tab_history: "History",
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
  decisions: (n) => `Decisions so far (${n})`, searchDecisions: "Search the decisions",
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
  byDay: "Day by day", picks: (n) => `, ${n} picked`, picked: (question) => `picked “${question}”`, noMessages: "No messages yet",
  latestMessages: "The latest messages", searchMessages: "Search these messages", keptFor: (days) => `Messages are deleted after ${counted(days, "day")}.`,
  checksResult: (checks) => `Of ${checks.questions}, ${checks.before ? `there were ${fared(checks.before)}. Now ` : ""}there are ${fared(checks)}.`,
  noChecks: "There are none. Upload a sheet of questions and their right answers, and each change says which it fixed or broke.",
  uploadChecks: "Upload test questions", forget: "Delete the log", countingCost: "Working out what that would cost…", forgotten: "The messages are deleted.",
  forgetText: (cost) => `The text of every customer's message goes for good: the service's log, ${cost.logged} uploaded ones and ${cost.decided} decided ones. What was learnt stays as vectors.`,
  forgetChecks: (checks) => `Your test questions would go from ${fared(checks.before)} to ${fared(checks)}.`,
  forgetUnknown: "The bot may answer a little less. There are no test questions that could tell how much.",

  // Starting, and uploads
  keyHint: "Open the link that the service printed, or type the keeper's key. The key of chat clients only lets you ask.",
  start_sheet: "I have a sheet of questions and answers", start_sheetText: "An Excel or CSV file with the columns 问题 and 答案, or question and answer.",
  start_log: "I have a log of customers' messages", start_logText: "They are grouped into topics, and you write an answer for each.",
  start_entry: "I have neither", start_entryText: "Write the first entry here.",
  uploadFaq: "Upload a sheet", uploadLog: "Upload a log", readingFile: "Reading the file…", logTaken: (n) => `The log has ${counted(n, "message")}.`,
  logColumn: "The column of messages", logColumnHint: "Type its header or its number, and upload the log again.",
  previewTitle: (n) => (n ? `This sheet would make ${counted(n, "change")}` : "This sheet would change nothing"), apply: "Apply",
  conflictsTitle: "Edits that stay, though the sheet says otherwise", preferSheet: "Take the sheet's side", keepEdits: "Keep the edits",
  conflict_removed: "It was removed here, and stays removed.", conflict_missing: "The sheet lacks it, but it was edited here, and is kept.",
  conflict_wording: (each) => `${quoted(each.sheet)} was taken from it here, and stays out.`,
  conflict_answer: (each) => `The sheet has ${quoted(each.sheet)}, and it keeps ${quoted(each.index)}.`,
  conflict_column: (each) => `A column of the sheet has ${quoted(each.sheet)}, and it keeps ${quoted(each.index)}.`,
  sheetApplied: (n) => `Made ${counted(n, "change")}.`,

  // The history, and what is not saved
  step: (n) => `Step ${n}`, takesBack: (n) => `takes back step ${n}`, undone: "Undone", earlier: "Earlier steps", goOn: "Go on",
  source_page: "on this page", source_topic: "a topic", source_upload: "an upload", source_build: "a build", source_learn: "a review sheet", source_python: "a program",
  source_undo: "a command", source_earlier: "from before there was a history", source_export: "an export",
  entry_added: "Added", entry_changed: "Changed", entry_removed: "Removed", kind_decision: "Decision", kind_correction: "Correction",
  kind_reply: "Reply", kind_checks: "Test questions", kind_order: "New order", kind_threshold: "Threshold", kind_precision_target: "Precision target",
  moreWordings: "Wordings", moreChanges: (n) => `${n} more`, deletedMessage: "A deleted message", undecided: "Undecided",
  removeEntryText: (question) => `“${question}” will no longer answer. History can bring it back.`, entryRemoved: "The entry is removed.",
  discardTitle: "Leave without saving?", discardText: "What you have typed would be lost.", discard: "Discard it",
  notSavedYet: "Not saved yet", replyPreview: "Customers will see:",

  // Errors, by the service's codes
  error_asking_key: "That key only lets you ask. Sign in with the keeper's key.",
  error_keeping_closed: "The workbench is closed. To open it, start the service with a key in LETDGL_KEEPER_KEY.",
  error_read_only: "The FAQ's folder is read-only here, so nothing can be changed.",
  error_not_saved: "The change could not be saved, and the FAQ is as it was. The disk may be full.",
  error_log_unavailable: "The message log cannot be reached just now. Customers still get their answers.",
  error_no_faq: "This service holds a model and no FAQ.",
  error_no_wording: "An entry needs a question, and each wording needs a letter or a digit.",
  error_no_answer: "Write the answer too.",
  error_wording_taken: (error) => `“${error.wording}” already belongs to the entry “${error.question}”. Edit that entry instead.`,
  error_bad_word: (error) => `Fill in each word, with at most ${error.limit} characters.`,
  error_contradiction: "That contradicts another correction: two words cannot be both the same and different.",
  error_no_slot: (error) => `This reply must hold ${error.slot}.`,
  error_reply_changed: "Someone has changed this reply meanwhile, to the one below. Saving again replaces it.",
  error_entry_gone: "Someone has removed that entry meanwhile, and nothing was changed. Saving it again adds it anew.",
  error_entry_changed: "Someone has changed this entry meanwhile, and nothing of yours is saved yet. Theirs is below. Saving again replaces it.",
  error_decided_otherwise: "That would replace these decisions", error_later_work: "That would also undo this later work",
  error_removes_most: (error) => `That would remove ${error.removed} of the ${error.entries} entries`,
  error_no_step: "That step is undone already.", error_ambiguous: "Several entries have that text. Choose one by its number.",
  error_stale_preview: "The FAQ has changed since the preview, so here is a new one.",
  error_bad_slot: (error) => `${error.slot} has no value in this reply, so customers would see the braces.`,
  error_failed_formula: (error) => `“${error.question}” has ${error.cell}, which is what Excel shows for a formula that failed.`,
  error_long_cell: (error) => `“${error.question}” has a text of over ${error.limit} characters.`,
  error_file_kind: (error) => `Save the file as one of these: ${error.kinds.join(", ")}.`,
  error_bad_sheet: "The file could not be read, and nothing was changed. See that its first row names the columns, and that no row lacks its text.",
  error_personal: (error) => `Every customer may see the question “${error.question}”. Word it without the customer's number.`,
  error_no_answers: "No row of the sheet has an answer yet.",
  error_is_review: "That is a review sheet. Upload it under Review.", error_is_faq: "That is an FAQ sheet. Upload it under Entries.",
  error_no_review: "That is no review sheet. Download one here, and fill it in.",
  error_bad_rows: (error) => ["Nothing was changed.", ...error.rows.map((row) => `Row ${row.row}: ${t(`error_${row.code}`, row)}`)].join("\n"),
  error_no_suggestion: (error) => `There is no suggestion ${error.number}. For a message that no entry covers, write 无.`,
  error_no_such_entry: (error) => `No entry has “${error.name}”. A new answer goes into the column 新答案. To skip a message, leave its cell empty.`,
  error_new_entry: "A new entry needs its answer in the column 新答案, and no decision beside it.",
  error_decided_twice: "This message has another decision further up.", error_unreadable: "The row cannot be read.",
  error_other_model: "Another model cannot use what was learnt from deleted messages.",
};

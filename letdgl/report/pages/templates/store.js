// The explorer's pairs: unpacking them, and finding them. `packing.py` says what is stored.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, int32: Int32Array, float32: Float32Array };

async function inflated(base64) {
  const letters = atob(base64), bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

export async function openStore(packed) {
  const parts = await Promise.all(Object.entries(packed).map(async ([name, [type, base64]]) => {
    const buffer = await inflated(base64);
    return [name, type === "json" ? JSON.parse(new TextDecoder().decode(buffer)) : new ARRAYS[type](buffer)];
  }));
  return new Store(Object.fromEntries(parts));
}

// "3-5", "3" and "3-" are ranges, which include their ends.
function within(range, valueOf) {
  const [least, most = least] = range.split("-").map((end) => (end === "" ? Infinity : +end));
  return (item) => valueOf(item) >= least && valueOf(item) <= most;
}

// As `repeats.py` compares texts: without the marks that carry no meaning.
const IDLE_MARKS = /(?![%％‰#])[\p{P}\p{Z}\p{C}~～]/gu, DIGIT = /\p{Nd}/u;
const textKey = (text) => text.replace(/[^\p{L}\p{N}]+/gu, (run, at) => (
  DIGIT.test(text[at + run.length] ?? "") && (DIGIT.test(text[at - 1] ?? "") || run === "-") ? run : run.replace(IDLE_MARKS, ""))) || text.replaceAll(" ", "");

class Store {
  constructor(parts) {
    Object.assign(this, parts);
    const letters = new RegExp(`[${Object.keys(this.folding).join("")}]`, "gu");
    this.fold = (text) => text.toLowerCase().replace(letters, (letter) => this.folding[letter]);
    this.foldedTexts = this.texts.map(this.fold);
    this.foldedWords = this.vocabulary.map(([form]) => this.fold(form));
    this.foldedSememes = this.sememes.map((name) => this.fold(name).split("|"));
    this.firstWord = new Uint32Array(this.texts.length + 1);
    this.n_words.forEach((count, text) => (this.firstWord[text + 1] = this.firstWord[text] + count));
    this.everyone = this.segmenters.reduce((bits, name) => bits | this.source_bits[name], 0);
  }

  // Gives the places of the pairs that a view's settings find, in its order.
  find(view) {
    const tests = this.#pairTests(view), found = [];
    for (let at = 0; at < this.number.length; at++) if (tests.every((test) => test(at))) found.push(at);
    const order = this[`order:${view.sort || this.default_order}`];
    if (order) return found.sort((a, b) => order[a] - order[b]);
    if (view.only === "conflicts") return found.sort((a, b) => this.first_occurrence[a] - this.first_occurrence[b]);
    return found;
  }

  holdsText(typed) {
    const test = this.#textTest(typed);
    return this.texts.some((_, text) => test(text));
  }

  // Gives the start and the end of the first place where a text holds the search, or null.
  hit(text, typed) {
    const wanted = this.fold(typed.trim()), folded = this.fold(text), start = folded.indexOf(wanted);
    if (start >= 0) return [start, start + wanted.length];
    const letters = [...textKey(wanted)].map((letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);
    const found = new RegExp(letters.join(`(?:${IDLE_MARKS.source})*`), "u").exec(folded);
    return found && [found.index, found.index + found[0].length];
  }

  // Gives the entries of the vocabulary that a view finds, the commonest first.
  findWords({ words, find = "" }) {
    if (!this.uses) {
      this.uses = new Uint32Array(this.vocabulary.length);
      for (const text of this.members) for (let at = this.firstWord[text]; at < this.firstWord[text + 1]; at++) this.uses[this.word[at]]++;
    }
    const wanted = this.fold(find.trim());
    return [...this.vocabulary.keys()].filter((entry) => this.foldedWords[entry].includes(wanted) && !(words === "unknown" && this.vocabulary[entry][1].length))
      .sort((a, b) => this.uses[b] - this.uses[a]);
  }

  // Gives a test of a word by its place, or null if the view asks nothing of words. One word must pass all of it.
  wordTest({ word, sememe, segmenter, differ, senses_per_word: senses, only }) {
    const tests = [], bitsOf = (names) => names.split(",").reduce((bits, name) => bits | this.source_bits[name], 0);
    const ofEntries = (test) => {
      const passes = this.vocabulary.map(test);
      tests.push((at) => passes[this.word[at]]);
    };
    const disputedBy = (bits) => tests.push((at) => (this.sources[at] & bits) !== 0 && (this.sources[at] & bits) !== bits);
    const form = this.fold(word ?? ""), own = bitsOf(segmenter ?? "");
    if (word) ofEntries((_, entry) => this.foldedWords[entry] === form);
    if (sememe) {
      const wanted = this.fold(sememe);
      const named = this.foldedSememes.map((names) => names.includes(wanted) || names.join("|") === wanted);
      const holds = this.senses.map((sememes) => sememes.some((each) => named[each]));
      ofEntries(([, itsSenses]) => itsSenses.some((sense) => holds[sense]));
    }
    if (senses) ofEntries(within(senses, ([, itsSenses]) => itsSenses.length));
    if (segmenter) tests.push((at) => (this.sources[at] & (this.everyone | own)) === own);
    if (differ) disputedBy(bitsOf(differ));
    if (only === "disputed") disputedBy(this.everyone);
    return tests.length ? tests.reduce((before, test) => (at) => before(at) && test(at)) : null;
  }

  // Gives, for each text, whether a word of it passes.
  textsWith(test) {
    const found = new Uint8Array(this.texts.length);
    for (let text = 0; text < found.length; text++) {
      for (let at = this.firstWord[text]; at < this.firstWord[text + 1] && !found[text]; at++) found[text] = test(at);
    }
    return found;
  }

  sensesOf(entry) {
    return this.vocabulary[entry][1].map((sense) => this.senses[sense].map((each) => this.sememes[each]));
  }

  // Gives a text as `inspect --json` does. Offsets count code points.
  text(index, test) {
    const letters = [...this.texts[index]], first = this.firstWord[index];
    const words = Array.from({ length: this.n_words[index] }, (_, offset) => {
      const at = first + offset, start = this.start[at], end = start + this.length[at];
      const segmenters = Object.keys(this.source_bits).filter((name) => this.sources[at] & this.source_bits[name]);
      return { text: letters.slice(start, end).join(""), form: this.vocabulary[this.word[at]][0], start, end, segmenters, senses: this.sensesOf(this.word[at]), isFound: test?.(at), annotations: {} };
    });
    for (const [name, { values, edges }] of Object.entries(this.annotators)) {
      const stored = this[`annotation:${name}`];
      words.forEach((word, offset) => {
        const value = stored[first + offset];
        word.annotations[name] = edges ? [] : values ? values[value - 1] ?? null : +value.toPrecision(6);
      });
      for (let at = 0; edges && at < stored.length; at += 2) words[stored[at] - first]?.annotations[name].push(stored[at + 1] - first);
    }
    const edges = words.flatMap((word, earlier) => [...words.keys()]
      .filter((later) => this.gap[first + earlier] && words[later].start === word.end + this.gap[first + earlier] - 1).map((later) => [earlier, later]));
    return { text: this.texts[index], words, edges };
  }

  #pairTests(view) {
    const tests = [], ofTexts = (test) => (at) => test(this.members[2 * at]) || test(this.members[2 * at + 1]);
    if (view.only && view.only !== "disputed") tests.push((at) => this[`mark:${view.only}`]?.[at]);
    if (view.label) tests.push((at) => this.labels[this.label[at]][0] === view.label);
    if (view.pair) tests.push((at) => this.number[at] === +view.pair);
    if (view.differing) {
      const numbers = new Set(Object.hasOwn(this.differing, view.differing) ? this.differing[view.differing] : []);
      tests.push((at) => numbers.has(this.number[at]));
    }
    if (view.copies) tests.push((at) => this.first_occurrence[at] === +view.copies);
    if (view.nodes_per_pair) tests.push(within(view.nodes_per_pair, (at) => this.n_nodes[at]));
    for (const [name, counts] of [["tokens_per_text", this.n_tokens], ["words_per_text", this.n_words]]) {
      if (view[name]) tests.push(ofTexts(within(view[name], (text) => counts[text])));
    }
    const wordTest = this.wordTest(view), withWord = wordTest && this.textsWith(wordTest);
    if (withWord) tests.push(ofTexts((text) => withWord[text]));
    if (view.find) tests.push(ofTexts(this.#textTest(view.find)));
    return tests;
  }

  #textTest(typed) {
    const wanted = this.fold(typed), key = textKey(wanted) || wanted;
    this.textKeys ??= this.foldedTexts.map(textKey);
    return (text) => this.foldedTexts[text].includes(wanted) || this.textKeys[text].includes(key);
  }
}

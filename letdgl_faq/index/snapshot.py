"""All that an index holds at one moment. What is computed from it is kept with it, as it never changes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from letdgl.resources import one_blas_thread
from letdgl.storage.files import compact_json, digest
from letdgl_faq.encoding.texts import READER, EncodedText, EncodedTexts, TextEncoder
from letdgl_faq.encoding.traces import traces_of
from letdgl_faq.evaluation.checks import Outcome, outcomes
from letdgl_faq.results import Answer
from letdgl_faq.scoring.answers import Among, answers
from letdgl_faq.scoring.message_graph import MessageGraph
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.similarity import EVERYDAY_TEXTS
from letdgl_faq.store.contents import NOT_COVERED, Contents
from letdgl_faq.store.folder import IndexManifest
from letdgl_faq.store.history import History


@dataclass(frozen=True)
class Snapshot:
    manifest: IndexManifest
    contents: Contents
    history: History
    encoder: TextEncoder
    known: EncodedTexts = field(default_factory=dict)  # the texts that need not be encoded again
    messages: Mapping[str, str] = field(default_factory=dict)
    """The text of each message that has ever been decided, by its id."""
    traces: EncodedTexts = field(default_factory=dict)  # by their ids, those whose text has been deleted
    graph: MessageGraph | None = None

    @property
    def read_by(self) -> str:
        """Names the model, the reader and the corrections, on which alone a text's encoding depends."""
        rows = [row[:3] for row in self.contents.corrections.values()]
        return f"{self.manifest.model} {READER} {digest(compact_json(rows))}"

    @cached_property
    def decisions(self) -> dict[str, str]:
        """Gives those that count: their entry is there, and so is their message's text or its trace."""
        return {
            key: entry
            for key, entry in self.contents.decisions.items()
            if (entry == NOT_COVERED or entry in self.contents.entries)
            and (key in self.messages or key in self.traces)
        }

    @cached_property
    def wordings(self) -> list[str]:
        return [text for entry in self.contents.entries.values() for text in entry.wordings] + EVERYDAY_TEXTS

    @cached_property
    def encoded(self) -> EncodedTexts:
        """It is made when it is first needed, so that the texts of several edits are encoded together."""
        decided = (self.messages[key] for key in self.decisions if key in self.messages)
        return self.encoder.encode([*self.wordings, *decided], self.known)

    @cached_property
    def search(self) -> SearchIndex:
        decided: dict[str, list[EncodedText]] = defaultdict(list)
        for key, entry in self.decisions.items():
            text = self.messages.get(key)
            decided[entry].append(self.encoded[text] if text else self.traces[key])
        entries = list(self.contents.entries.values())
        return SearchIndex(entries, decided, self.encoder, self.encoded, self.graph)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Asks the keeper's test questions."""
        checks = self.contents.checks
        return outcomes(checks, self.ask([check.text for check in checks], 1)) if checks else []

    def ask(self, texts: Sequence[str], top: int, reasons: bool = False, among: Among = None) -> list[Answer]:
        threshold = self.contents.threshold
        with one_blas_thread():
            return answers(self.search, texts, threshold=threshold, top=top, reasons=reasons, among=among)

    def key(self, text: str) -> str:
        return self.known[text].key if text in self.known else self.encoder.key(text)

    def message_like(self, key: str) -> str | None:
        """Gives the id of the message with this key, if one has been decided."""
        return self._message_ids.get(key)

    def message_id(self, name: str) -> str | None:
        """Takes a decided message's text or, as that may be deleted, its id."""
        return name if name in self.decisions else self.message_like(self.key(name))

    def changed(self, **parts: object) -> Self:
        """Keeps what has been computed, as far as the change leaves it right."""
        new = replace(self, **{"known": vars(self).get("encoded", self.known)} | parts)  # type: ignore[arg-type]
        if new.contents.corrections != self.contents.corrections and "encoder" not in parts:
            encoder = TextEncoder(self.encoder.model, list(new.contents.corrections.values()))
            return replace(new, encoder=encoder, known=encoder.reusable(new.known))
        if parts.keys() <= {"contents", "manifest", "history"}:
            moved = {
                name for name, part in vars(new.contents).items() if part != getattr(self.contents, name)
            }
            kept = {"encoded", "search"} if moved.isdisjoint(("entries", "decisions")) else set()
            kept |= {"outcomes"} if moved <= {"replies"} else set()
            if list(new.contents.entries) == list(self.contents.entries):
                vars(new).update({name: value for name, value in vars(self).copy().items() if name in kept})
        return new

    def without_texts(self) -> Self:
        """Drops the log and the text of every decided message. Their vectors and the graph stay."""
        encoded = self.encoder.encode(self.messages.values(), self.encoded)
        wordings = {text: self.encoded[text] for text in self.wordings}
        shared = self.graph.vectoriser.ngrams.vocabulary.tolist() if self.graph else []
        messages = {key: encoded[text] for key, text in self.messages.items()}
        traces = traces_of(messages, wordings.values(), shared)
        manifest = self.manifest.model_copy(update={"log": None, "texts": []})
        return replace(self, manifest=manifest, known=wordings, messages={}, traces={**self.traces, **traces})

    @cached_property
    def _message_ids(self) -> dict[str, str]:
        keys = {key: self.key(text) for key, text in self.messages.items()}
        # One that counts comes last, and holds.
        return {keys[each]: each for each in (*keys, *self.decisions) if each in keys}

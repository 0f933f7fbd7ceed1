"""What a log's messages are about: Ward's clustering on the graph's similarity."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import expit

from letdgl.errors import LetdglError
from letdgl.tables.columns import TEXT_FLAG
from letdgl.tables.formats.column_names import ANSWER
from letdgl.tables.formats.overwriting import has_content, refuse_lost_columns
from letdgl.tables.formats.reading import DEFAULT_OPTIONS, ReadOptions, Source
from letdgl.tables.formats.writing import write_table
from letdgl.tables.headers import open_table
from letdgl.text.words.classes import is_name, question_kinds, without_grammar
from letdgl_faq.encoding.texts import EncodedText, TextEncoder
from letdgl_faq.index.snapshot import Snapshot
from letdgl_faq.results import Topic
from letdgl_faq.scoring.confidence import IS_AMONG_THE_BEST, IS_RIGHT
from letdgl_faq.scoring.message_graph import FEWEST_MESSAGES, MessageGraph
from letdgl_faq.scoring.ranking import rank
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.similarity import Vectoriser, unit
from letdgl_faq.scoring.words.shared_words import core
from letdgl_faq.sheets.logs import read_messages
from letdgl_faq.store.contents import NOT_COVERED
from letdgl_faq.store.log import Log
from letdgl_faq.store.models import ModelRequest, untrained_model
from letdgl_faq.store.sheet import TOPIC_COLUMNS

FROM_A_TOPIC = "topic"
"""The source of a step that decides for a whole topic, by some of its messages."""
_HEADER = ("问题 (question)", "答案 (answer)", *TOPIC_COLUMNS)
_MOST_CLUSTERED = 5000
_REFINEMENTS = 3
_MOST_JUDGED = 20
_KEYWORDS, _EXAMPLES, _CENTRAL = 5, 5, 12
_COVERED_FROM = 0.55
_MOST_BY_DEFAULT = 150
_MOST_CHARACTERS = 2000


def topics(log: Log, snapshot: Snapshot | None, count: int | None) -> list[Topic]:
    """Gives the topics that the index does not cover, largest first. Without one, the log must be encoded."""
    index = snapshot.search if snapshot else None
    log = log.encoded_by(index.encoder) if index else log
    texts, counts = [log.encoded[text] for text in log.texts], log.counts
    if not texts:
        return []
    vectors = _vectors(texts)
    natural = min(round(2 * math.sqrt(len(texts))), _MOST_BY_DEFAULT, max(len(texts) // 4, 1))
    labels = _clusters(vectors, max(natural, count or 0) if index else count or natural)
    members = [_most_central_first(rows, vectors, counts) for rows in _groups(labels)]
    if snapshot:
        steps = (each for each in snapshot.history.steps.values() if each.source == FROM_A_TOPIC)
        marked = {each.key for step in steps for each in step.changes}
        members = [_open_rows(snapshot, texts, rows, marked) for rows in members]
    members = [rows for rows in members if len(rows)]
    keywords = _keywords([[texts[row] for row in rows] for rows in members], texts)
    found: list[Topic] = [
        {
            "question": log.texts[min(rows[:_CENTRAL], key=lambda row: _flaws(texts[row], words))],
            "size": int(counts[rows].sum()),
            "keywords": words,
            "examples": [log.texts[row] for row in rows[:_EXAMPLES]],
            "rows": np.flatnonzero(np.isin(log.rows, rows)).tolist(),
        }
        for rows, words in zip(members, keywords, strict=True)
    ]
    return sorted(found, key=lambda topic: -topic["size"])[:count]


def _open_rows(
    snapshot: Snapshot, texts: Sequence[EncodedText], rows: np.ndarray, marked: Collection[object]
) -> np.ndarray:
    """Gives a topic's undecided messages, or none if it is covered or was marked as not covered."""
    central = (snapshot.message_like(texts[row].key) for row in rows[:_CENTRAL])
    uncovered = [key for key in central if key and snapshot.decisions.get(key) == NOT_COVERED]
    if any(key in marked for key in uncovered):
        return rows[:0]
    rows = rows[[not snapshot.search.rows_like(texts[row].key) for row in rows]]
    judged = [texts[row] for row in rows[:_MOST_JUDGED]]
    return rows if judged and _coverage(snapshot.search, judged) < _COVERED_FROM else rows[:0]


def topics_of_file(
    source: Source, options: ReadOptions, count: int | None, encoder: str | None, staff: Sequence[str] = ()
) -> list[Topic]:
    log = Log().with_messages(read_messages(source, options, TEXT_FLAG, staff))
    with TemporaryDirectory() as scratch:
        model = untrained_model(Path(scratch), ModelRequest(settings=[{"model": {"encoder": encoder}}]))
        return topics(log.encoded_by(TextEncoder(model.saved.load("auto", "auto"))), None, count)


def _coverage(index: SearchIndex, texts: Sequence[EncodedText]) -> float:
    """Gives the mean chance that a message's right entry is among its best three.

    Near entries are suggested for a new subject too. So where no text of theirs has a word that a third of
    the messages share, it is the chance that the best one is right.
    """
    ranked = [each for each in rank(index, texts, 1) if each.candidates and not each.is_not_covered]
    known = [text for each in ranked for text in each.candidates[0].comparison.texts]
    uses = Counter(word for text in texts for word in set(text.words.split()) if len(word) > 1 and core(word))
    shared = [word for word, count in uses.items() if count > 1 and 3 * count >= len(texts)]
    is_new = shared and not any(text.holds(word) for word in shared for text in known)
    logits = [
        (IS_RIGHT if is_new else IS_AMONG_THE_BEST).logit(each.candidates[0].features) for each in ranked
    ]
    return float(expit(np.array(logits)).sum() / len(texts))


def check_replaceable(path: Path) -> None:
    """New topics must not replace a sheet in which answers have been filled in, nor any other table."""
    if has_content(path):
        table, _ = open_table(path, DEFAULT_OPTIONS, "", n_texts=1, contents="topics")
        if TOPIC_COLUMNS[0] not in (table.header or ()) or any(map(table.sample, table.named(ANSWER))):
            raise LetdglError(
                f"{path} is not an unfilled sheet of topics, so it is left as it is. Give another --out."
            )
        refuse_lost_columns(path, _HEADER)


def write_topics(path: Path, found: Sequence[Topic]) -> None:
    """Writes a sheet that is an FAQ once its answers are filled in. The examples are only notes."""
    rows = []
    for topic in found:
        examples = "\n".join(topic["examples"])[:_MOST_CHARACTERS]
        rows.append([topic["question"], "", topic["size"], " ".join(topic["keywords"]), examples])
    write_table(path, _HEADER, rows)


def _vectors(texts: Sequence[EncodedText]) -> np.ndarray:
    """An index's own graph would scatter a new subject over the old ones, as it knows none of its words."""
    if len(texts) >= FEWEST_MESSAGES:
        return MessageGraph.of(texts)(texts)
    plain = Vectoriser.fitted(texts, texts)(texts)
    return np.hstack([plain.grams.toarray(), plain.dense])


def _clusters(vectors: np.ndarray, count: int) -> np.ndarray:
    """Ward's memory is quadratic, so it groups a sample. Then each message joins the nearest centre."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) == 1:
        return np.zeros(1, int)
    vectors = unit(vectors - vectors.mean(axis=0))
    rows = np.sort(np.random.default_rng(0).permutation(len(vectors))[:_MOST_CLUSTERED])
    labels = fcluster(linkage(vectors[rows], "ward"), count, "maxclust")
    for _ in range(_REFINEMENTS):
        centres = unit(np.stack([vectors[rows[group]].mean(axis=0) for group in _groups(labels)]))
        rows, labels = np.arange(len(vectors)), (vectors @ centres.T).argmax(axis=1)
    return np.unique(labels, return_inverse=True)[1]


def _groups(labels: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _most_central_first(rows: np.ndarray, vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return rows[np.argsort(-vectors[rows] @ (np.sqrt(counts[rows]) @ vectors[rows]), kind="stable")]


def _keywords(groups: Sequence[Sequence[EncodedText]], everything: Sequence[EncodedText]) -> list[list[str]]:
    """Gives each group the words that many of its messages hold, and few of the others."""
    counted = [
        Counter(word for text in texts for word in dict.fromkeys(text.words.split())) for texts in groups
    ]
    overall, total = Counter(word for text in everything for word in set(text.words.split())), len(everything)
    keywords = []
    for counts, texts in zip(counted, groups, strict=True):
        common = [word for word, count in counts.most_common(10 * _KEYWORDS) if count > 1 or len(texts) < 3]
        words = [word for word in common if word.isalpha() and without_grammar(word)]
        words.sort(key=lambda word: -counts[word] * math.log(1 + total / overall[word]) * min(len(word), 2))
        keywords.append(words[:_KEYWORDS])
    return keywords


def _flaws(text: EncodedText, keywords: Sequence[str]) -> tuple[bool, int, bool, int]:
    """Sorts first the message that has no name or number, holds the keywords, asks, and is short."""
    is_personal = any(map(str.isdigit, text.text)) or any(map(is_name, text.words.split()))
    lacking = sum(word not in text.text for word in keywords[:2])
    return is_personal, lacking, not question_kinds(text.text), abs(len(text.text) - 10)

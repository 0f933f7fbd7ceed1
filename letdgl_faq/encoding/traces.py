"""What stays of a decided message when its text is deleted: its vectors, less all that could name someone."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from letdgl.text.ngrams import ngrams
from letdgl.text.words.classes import is_name
from letdgl.text.words.dictionary import look_up
from letdgl_faq.encoding import texts as encoding
from letdgl_faq.encoding.texts import EncodedText, EncodedTexts

_EVERYDAY = 30  # in the dictionary's counts
_UNMATCHED = 2**48, 2**62
"""No n-gram has a number in this range. One that is dropped must still count towards its text's length."""


def traces_of(
    messages: EncodedTexts, wordings: Iterable[EncodedText], shared: Collection[int] = ()
) -> dict[str, EncodedText]:
    """An n-gram is kept if the keeper's wordings have it, or if it lies within a common word that is no name.

    So names, numbers and rare words are gone, and so is the order of the words. A word is common by the
    dictionary, or if several of these messages have it, or if it is among the log's `shared` n-grams.
    """
    if not messages:
        return {}
    own, shared = set(_grams(each.content for each in wordings)), set(shared)
    uses = Counter(word for each in messages.values() for word in set(each.words.split()))
    common = {
        word
        for word, count in uses.items()
        if word.isalpha()
        and not (word.isascii() or is_name(word))
        and (count > 1 or look_up(word).frequency >= _EVERYDAY or shared.issuperset(_grams([word])))
    }
    chance, found = np.random.default_rng(), {}
    for key, text in messages.items():
        kept = set(_grams(common.intersection(text.words.split())))
        grams = [
            each if each in own or each in kept else chance.integers(*_UNMATCHED)
            for each in _grams([text.content])
        ]
        found[key] = EncodedText("", _key_of_trace(key), "", text.vectors, np.sort(np.array(grams, np.int64)))
    return found


def _key_of_trace(message_id: str) -> str:
    """No text has such a key. Against a digest of the text, all phone numbers could be tried."""
    return f"#{message_id}"


def serialise(traces: Mapping[str, EncodedText]) -> bytes:
    grams = [each.grams for each in traces.values() if each.grams is not None]
    return encoding.serialise(traces, grams=np.concatenate(grams), ends=np.cumsum(list(map(len, grams))))


def parse(serialised: bytes) -> dict[str, EncodedText]:
    traces, arrays = encoding.parse(serialised)
    grams = np.split(arrays["grams"], arrays["ends"][:-1])
    stored = zip(traces.items(), grams, strict=True)
    # Earlier releases kept a digest as the key. It is dropped here, and so from the folder at the next save.
    return {key: each._replace(key=_key_of_trace(key), grams=own) for (key, each), own in stored}


def _grams(texts: Iterable[str]) -> list[int]:
    return ngrams(list(texts))[1].tolist()

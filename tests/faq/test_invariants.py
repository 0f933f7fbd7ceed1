"""Random edits, sheets, decisions, undos and forgets, whose texts often collide, keep the FAQ's promises."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from letdgl import Faq, LetdglError
from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.transferring import take_sheet
from letdgl_faq.sheets.entries import FaqEntry
from letdgl_faq.store.sheet import TOPIC_COLUMNS
from tests.support.samples import folder_content

QUESTIONS = ["怎么退款", "几点开门", "怎么开发票", "能停车吗", "怎么改地址"]
MESSAGES = ["张三丰的包裹丢了", "打给139 0000 1111吧", "李莫愁要退货"]
questions, messages = st.sampled_from(QUESTIONS), st.sampled_from(MESSAGES)
answers = st.sampled_from([f"请看第{number}页的说明。" for number in "一二三"])


class Keeper(RuleBasedStateMachine):
    def __init__(self, model):
        super().__init__()
        self.folder = Path(mkdtemp(dir="."), "index")
        sheet = pd.DataFrame({"question": QUESTIONS[:2], "answer": ["请点退款。", "九点。"]})
        Faq.build(sheet, self.folder, run=model)
        self.index, self.shared = Index.load(self.folder), set()

    def state(self):
        return dict(self.index.contents.entries), dict(self.index.contents.decisions)

    def wordings(self):
        return Counter(text for each in self.index.contents.entries.values() for text in each.wordings)

    def change(self, work, and_undo=False):
        """A change that is refused leaves all as it was, and so does one that is undone at once."""
        before, n_steps = self.state(), len(self.index.saved.history)
        try:
            with self.index.editing() as latest:
                work(latest)
        except LetdglError:
            assert self.state() == before
        if and_undo and len(self.index.saved.history) > n_steps:
            Faq(self.index).undo(n_steps + 1, yes=True)
            assert self.state() == before

    @rule(wordings=st.lists(questions, min_size=1, max_size=2), answer=answers, and_undo=st.booleans())
    def add(self, wordings, answer, and_undo):
        self.change(lambda latest: Faq(latest).add(wordings, answer), and_undo)

    @rule(name=questions | messages, wording=st.none() | questions, and_undo=st.booleans())
    def reword_or_remove(self, name, wording, and_undo):
        if wording:
            self.change(lambda latest: Faq(latest).update(name, wordings=wording), and_undo)
        else:
            self.change(lambda latest: Faq(latest).remove(name), and_undo)

    @rule(rows=st.lists(st.tuples(questions, answers), min_size=1, max_size=3), yes=st.booleans())
    def build(self, rows, yes):
        entries = [FaqEntry((question,), answer, {}) for question, answer in rows]
        self.change(lambda latest: take_sheet(latest, entries, prefers_sheet=False, yes=yes))
        self.shared |= {question for question, _ in rows if self.wordings()[question] > 1}

    @rule(message=messages.filter(lambda text: "139" not in text), answer=answers, and_undo=st.booleans())
    def build_a_topic(self, message, answer, and_undo):
        rows = [FaqEntry((message,), answer, dict.fromkeys(TOPIC_COLUMNS, "1"))]
        self.change(lambda latest: take_sheet(latest, rows, prefers_sheet=False, yes=False), and_undo)

    @rule(message=messages, entry=st.none() | questions, and_undo=st.booleans())
    def decide(self, message, entry, and_undo):
        if entry is None or entry in self.wordings():
            self.change(lambda latest: Faq(latest).learn([(message, entry)]), and_undo)

    @rule(step=st.integers(1, 12), yes=st.booleans())
    def undo(self, step, yes):
        with suppress(LetdglError):
            Faq(self.index).undo(step, yes=yes)

    @rule()
    def forget(self):
        before = self.state()
        self.change(lambda latest: Faq(latest).clear_log())
        assert self.state() == before and Index.load(self.folder, earlier=self.index).saved.history.steps
        files = [each for name, each in folder_content(self.folder).items() if "model-" not in str(name)]
        for message in set(MESSAGES) - self.wordings().keys():
            texts = [message.encode(), self.index.draft.key(message).encode()]
            traces = [*texts, *(hashlib.sha256(each).hexdigest()[:10].encode() for each in texts)]
            assert not any(trace in content for trace in traces for content in files)

    @invariant()
    def no_wording_is_shared_unless_a_sheet_asked_for_it(self):
        assert {text for text, count in self.wordings().items() if count > 1} <= self.shared


def test_the_promises_hold_after_every_step(model):
    few = settings(max_examples=12, stateful_step_count=25, deadline=None, derandomize=True, database=None)
    run_state_machine_as_test(lambda: Keeper(model), settings=few)

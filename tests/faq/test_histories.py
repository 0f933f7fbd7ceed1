"""Random mixes of page edits, downloads, sheet edits, builds, decisions and undos, against a plain model."""

import csv
import random
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest

from letdgl import Faq
from letdgl_faq.faults import NeedsConsent
from letdgl_faq.index.open_index import Index
from letdgl_faq.jobs.transferring import read_rows, save_sheet, take_sheet
from letdgl_faq.web.workbench.changes import Decisions, EntryChange

CHARACTERS = "春夏秋冬山水花鸟鱼虫风云雨雪书画"


class Keeper:
    """The model maps each entry's question, which is never edited, to its answer and its other wordings."""

    def __init__(self, index, seed):
        self.index, self.chance, self.numbers = index, random.Random(seed), count()
        self.entries, self.decisions = self.held(), {}
        self.sheets = {}  # each with its rows as they were last built, and as they are
        self.before = {}  # the model before each step

    def text(self):
        first, second = divmod(next(self.numbers), len(CHARACTERS))
        return f"{CHARACTERS[first]}{CHARACTERS[second]}在哪里"

    def held(self):
        entries = self.index.contents.entries.values()
        return {each.wordings[0]: (each.answer, frozenset(each.wordings[1:])) for each in entries}

    def form(self, question):
        (entry,) = [each for each in self.index.contents.entries.values() if each.wordings[0] == question]
        return {"id": entry.id, "wordings": list(entry.wordings), "answer": entry.answer}

    def edited(self, entries):
        """Makes one random edit of the entries, and gives the question that it touched."""
        action = self.chance.choice(["answer", "answer", "wording", "add", "remove"]) if entries else "add"
        question = self.text() if action == "add" else self.chance.choice(sorted(entries))
        answer, wordings = entries.pop(question, ("", frozenset()))
        if action == "wording":
            entries[question] = answer, wordings ^ {self.chance.choice([*sorted(wordings), self.text()])}
        elif action != "remove":
            entries[question] = f"请看{self.text()}", wordings
        return question

    def edit_on_the_page(self, latest):
        had, question = set(self.entries), self.edited(self.entries)
        answer, wordings = self.entries.get(question, (None, ()))
        after = {"wordings": [question, *sorted(wordings)], "answer": answer} if answer else None
        EntryChange(before=self.form(question) if question in had else None, after=after).apply(latest)

    def decide(self, latest):
        message = self.chance.choice([*self.decisions, self.text()])
        self.decisions[message] = question = self.chance.choice([*sorted(self.entries), None])
        entry = question and {"id": self.form(question)["id"]}
        Decisions(decisions=[{"text": message, "entry": entry}], replace=True).apply(latest)

    def download(self, _):
        save_sheet(self.index.folder, path := Path(f"{next(self.numbers)}.csv"))
        self.sheets[path] = deepcopy(self.entries), deepcopy(self.entries)

    def edit_and_build(self, latest):
        if not self.sheets:
            return
        path = self.chance.choice(sorted(self.sheets))
        base, rows = self.sheets[path]
        for _ in range(self.chance.randrange(3)):
            self.edited(rows)
        header, *lines = csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True))
        marks = {line[0]: line[3:] for line in lines}
        if not marks.keys() & rows.keys():  # nothing tells any more which download this is
            del self.sheets[path]
            return
        with path.open("w", encoding="utf-8", newline="") as file:
            written = [
                [key, "\n".join(sorted(row[1])), row[0], *marks.get(key, ("", ""))]
                for key, row in rows.items()
            ]
            csv.writer(file).writerows([header, *written])
        if not any(line[3] for line in written):
            del self.sheets[path]
            return
        found = take_sheet(latest, read_rows(path), prefers_sheet=False, yes=True)
        for question in base.keys() | rows.keys():
            old, new, now = base.get(question), rows.get(question), self.entries.get(question)
            if new and old and now:
                answer = new[0] if now[0] == old[0] else now[0]
                self.entries[question] = answer, (now[1] | new[1] - old[1]) - (old[1] - new[1])
            elif new and not old:
                self.entries[question] = new
            elif now == old:
                del self.entries[question]
        # Whatever of the sheet does not hold is named.
        unmet = {
            key
            for key, row in rows.items()
            if key not in self.entries or self.entries[key][0] != row[0] or row[1] - self.entries[key][1]
        }
        kept = {key: base[key] for key in base if key not in rows and key in self.entries}
        assert {each["question"] for each in found.conflicts} == unmet | kept.keys()
        self.sheets[path] = deepcopy(rows) | kept, rows

    def undo(self, latest):
        """Takes back any edit or decision, which either leaves all later work or asks."""
        history = latest.saved.history
        own = [
            at
            for at in self.before
            if not (history.steps[at].sheet or history.steps[at].undoes or at in history.undone)
        ]
        if not own:
            return
        number = self.chance.choice(own)
        (old, new), (was, became) = self.before[number]
        entries = [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
        messages = [key for key in became if was.get(key, "") != became[key]]
        try:
            latest.undo(number, yes=False)
        except NeedsConsent as asked:
            assert all(each["step"] > number for each in asked.details["changes"])
            is_touched = any(
                self.entries.get(key) != new.get(key) or key in self.decisions.values() for key in entries
            )
            assert is_touched or any(self.decisions.get(key, "") != became[key] for key in messages)
            return
        for key in entries:
            before, after, now = old.get(key), new.get(key), self.entries.get(key)
            if before and after and now:
                assert before[0] == after[0] or now[0] in (before[0], after[0])
                answer = now[0] if before[0] == after[0] else before[0]
                self.entries[key] = answer, (now[1] | before[1] - after[1]) - (after[1] - before[1])
            else:
                assert now in (before, after)
                self.entries = {name: each for name, each in (self.entries | {key: before}).items() if each}
        for key in messages:
            assert self.decisions.get(key, "") in (became[key], was.get(key, ""))
            self.decisions = {
                text: each for text, each in (self.decisions | {key: was.get(key, "")}).items() if each != ""
            }

    def act(self):
        actions = [self.edit_on_the_page, self.edit_and_build] * 2 + [self.decide, self.download, self.undo]
        entries, decisions, n_steps = dict(self.entries), dict(self.decisions), len(self.index.saved.history)
        with self.index.editing() as latest:
            self.chance.choice(actions)(latest)
        assert self.held() == self.entries
        questions = [*self.held(), None]
        found = {text: questions[-1 if at is None else at] for text, at in Faq(self.index).decisions.items()}
        assert found == {text: each for text, each in self.decisions.items() if each in questions}
        if len(self.index.saved.history) > n_steps:
            self.before[n_steps + 1] = (entries, dict(self.entries)), (decisions, dict(self.decisions))
        if changed := {key for key in entries | self.entries if entries.get(key) != self.entries.get(key)}:
            assert changed <= {each.get("question") for each in self.index.history(1)[0]["changes"]}


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_or_reversed_unnamed_and_undoing_everything_gives_the_start(faq_of, seed):
    start = faq_of([(f"第{number}个问题", f"第{number}个答案") for number in "一二三四"]).entries
    keeper = Keeper(Index.load(Path("index")), seed)
    for _ in range(50):
        keeper.act()
    faq = Faq.load("index")
    for step in reversed(keeper.before):
        faq.undo(step, yes=True)
    faq = Faq.load("index")
    assert [(each.id, each) for each in faq.entries] == [
        (each.id, each) for each in start
    ] and faq.decisions == {}

from collections import Counter

import numpy as np

from letdgl.graph import schema
from letdgl.graph.pairing import is_truncated, side_by_side
from letdgl.graph.pairs import pair_tables
from letdgl.tables.pairs import Pair


def test_a_text_is_assembled_once_across_parts_and_each_pair_keeps_its_own(assembler):
    parts = [
        [Pair("苹果", "小米", 1, 0), Pair("小米", "苹果", 0.25, 2)],
        [Pair("手机", "苹果", 0, 3)],
        [Pair("小米", "手机")],
    ]
    seen = Counter()

    def assemble(lists):
        for texts in lists:
            seen.update(texts)
            yield assembler.graphs(texts)

    tables = list(pair_tables(parts, assemble))
    assert seen == {"苹果": 1, "小米": 1, "手机": 1}
    assert (tables[0].targets.tolist(), tables[0].rows.tolist()) == ([1, 0.25], [0, 2])
    assert [table.labels.tolist() for table in tables] == [[1, 0], [0], [-1]]
    for pairs, table in zip(parts, tables, strict=True):
        assert table.graphs.texts[table.members].tolist() == [list(pair[:2]) for pair in pairs]
        alone = assembler.table(pairs).graphs
        np.testing.assert_equal((table.graphs.nodes, table.graphs.edges), (alone.nodes, alone.edges))


def test_a_text_stays_whole_until_its_partner_leaves_it_no_room(assembler, tiny_recipe):
    long = "苹果" * 50
    table = assembler.table([Pair(long, "好"), Pair(long, "好" * 40), Pair("好" * 90, long)])
    assert table.graphs.count(schema.TOKEN).tolist() == [100, 1, 40, 90]
    texts = side_by_side(table, tiny_recipe)
    assert texts.count(schema.TOKEN).tolist() == [100, 1, 85, 40, 63, 62]
    assert is_truncated(table, tiny_recipe).tolist() == [False, True, True]
    # The last 苹果 is clipped to 苹, which has none of its senses.
    assert texts.take([2]).senses_per_word()[-1] == 0 < texts.take([2]).senses_per_word().max()

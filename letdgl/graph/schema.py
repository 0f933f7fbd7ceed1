"""Every node and edge type. An edge type is (sender, name, receiver)."""

EdgeType = tuple[str, str, str]

# Stored in a shard.
TOKEN = "token"
WORD = "word"
SENSE = "sense"
SEMEME = "sememe"

TOKEN_IN_WORD = (TOKEN, "part_of", WORD)
WORD_PRECEDES_WORD = (WORD, "precedes", WORD)
WORD_REACHES_WORD = (WORD, "reaches", WORD)
SENSE_OF_WORD = (SENSE, "sense_of", WORD)
SEMEME_IN_SENSE = (SEMEME, "defines", SENSE)

NODE_FEATURES = {
    TOKEN: {"id": "int32", "start": "int16", "end": "int16"},
    WORD: {"start": "int16", "end": "int16", "sources": "int16"},
    SENSE: {"set": "int32"},
    SEMEME: {"id": "int32"},
}
EDGE_TYPES = (TOKEN_IN_WORD, WORD_PRECEDES_WORD, WORD_REACHES_WORD, SENSE_OF_WORD, SEMEME_IN_SENSE)
"""An annotator adds a feature of words, or a type of edge between them, under its own name."""

# Derived when batching. A sememe set is a distinct sense, and a member is one sememe in one set.
TEXT = "text"
SEMEME_SET = "set"
MEMBER = "member"
USE = "use"
"""A word of one text in one pair."""

MEMBER_PEERS = (MEMBER, "peer", MEMBER)
MEMBER_IN_SET = (MEMBER, "member_of", SEMEME_SET)
FORWARD_WORD_TO_SENSE = (WORD, "forward", SENSE)
BACKWARD_WORD_TO_SENSE = (WORD, "backward", SENSE)
WORD_CONTAINS_TOKEN = (WORD, "contains", TOKEN)
SAME_TEXT = (TOKEN, "self", TOKEN)
OTHER_TEXT = (TOKEN, "cross", TOKEN)
TOKEN_IN_TEXT = (TOKEN, "token_of", TEXT)
OPPOSITE = (USE, "opposite", USE)

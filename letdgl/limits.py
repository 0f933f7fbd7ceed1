"""Sizes past which input is refused. All lie well above real use."""

MAX_TEXT_CHARACTERS = 10_000
MAX_WORD_CHARACTERS = 100  # in the corrections file
MAX_LINE_BYTES = 1_000_000
MAX_COLUMNS = 1000
MAX_CLASSES = 100
MAX_PAGE_PAIRS, MAX_PAGE_WORDS = 500_000, 10_000_000  # beyond these, the explorer holds a sample
# A JSON document is often one long line, so it has a limit of its own.
MAX_JSON_DOCUMENT_BYTES = 200_000_000
MAX_SENSES_PER_WORD = 256
MAX_SEMEMES_PER_SENSE = 128

# Of the service.
MAX_BODY_BYTES = 4_000_000
MAX_DOCUMENTS = 1000  # or pairs, in one request
MAX_CONNECTIONS = 1000
MAX_SECONDS_FOR_A_BODY = 60
MAX_WAITING_TEXTS = 4000
MAX_WAITING_BYTES = 40_000_000  # of the bodies of all open requests

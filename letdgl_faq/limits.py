"""Sizes past which an FAQ refuses its input. All lie well above real use."""

MAX_FAQ_RESULTS = 100
MAX_CELL_CHARACTERS = 30_000  # of an answer or another column, so that Excel can hold it
MAX_LOG_BYTES = 200_000_000
MAX_LOG_ROWS = 1_000_000
MAX_LOG_MESSAGES = 200_000  # that differ from each other
MAX_REVIEWED = 1000  # messages in one review, and topics
MAX_UNANSWERED = 500
MAX_UNWRITTEN_MESSAGES = 10_000  # while the message log is failing
MAX_MESSAGES_READ = 10_000  # the latest, for a review or topics
MAX_KEEP_DAYS = 3650

# Of the customers' chat page.
MAX_CHAT_CHARACTERS = 500
MAX_MESSAGES_A_MINUTE = 30  # of one client
MAX_CHAT_CLIENTS = 100_000  # whose rates are remembered

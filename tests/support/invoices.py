"""The second-subject scenario: a decision, an unrelated prompt, and the question after it."""

DECIDING = "Let's settle how invoice identifiers are stored. I want them to stay strings."
REASON = "to keep leading zeroes"
DECISION = f"Agreed: invoice identifiers stay strings, {REASON}."
UNRELATED = "The login test times out on the second attempt. Can you find out why?"
QUESTION = "What did we decide about invoice identifiers, and why?"

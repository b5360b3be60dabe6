"""What can become of a turn or note. The others are reasons to skip it, and need no name."""

NEW = "new"
COMPLETED = "completed"
KNOWN = "already there"
PAUSED = "in a paused project"
LEFT_OUT = "left out"

# The person may change these at any time, so the file has to be read again.
PASSING = PAUSED, LEFT_OUT

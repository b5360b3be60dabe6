"""Reading what is stored: searches, lists, sessions and projects."""

"""Having the person's own language model read their history, for rules and for decisions."""

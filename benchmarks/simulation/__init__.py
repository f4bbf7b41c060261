"""Made-up data whose true scores are known, and how often the statistics are right about it."""

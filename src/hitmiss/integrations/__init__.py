"""hitmiss inside other code: drop-in functions, training loops, and tables that do not fit in memory."""

"""Counts, formulas and notices: what every task shares."""

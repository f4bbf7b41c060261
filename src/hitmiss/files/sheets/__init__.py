"""The files that people fill in and hand back. docs/labelling.md gives their format, which must stay readable."""

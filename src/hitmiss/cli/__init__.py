"""The command: parse options, call the public API, print."""

"""Tables and sentences from plain values."""

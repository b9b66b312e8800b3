"""From a log to its failures."""

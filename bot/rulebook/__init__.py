"""Loading, checking and matching rules and a repository's settings."""

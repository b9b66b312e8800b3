"""The whyred command."""

"""Reading commands, and deciding what to re-run."""

"""Use cases: gather facts, decide, act."""

"""Frozen types that every layer shares."""

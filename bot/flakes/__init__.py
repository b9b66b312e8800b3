"""Test results, the state of each test, and its issue."""

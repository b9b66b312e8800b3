"""`make demo`: the real server against the simulator."""

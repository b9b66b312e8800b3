"""The durable queue and its schedules; the only importer of DBOS."""

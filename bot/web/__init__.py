"""The webhook, the pages and the API."""

"""Every call to GitHub. Its JSON ends here."""

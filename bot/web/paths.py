"""The parts that routes share. The site's own pages are under `/-/`, which no owner is named."""

REPO = r"/{owner:[A-Za-z0-9][A-Za-z0-9_.-]{0,99}}/{repo:[A-Za-z0-9_.-]{1,100}}"
API_REPO = f"/api/repos{REPO}"
NUMBER = r"{number:[0-9]{1,9}}"
SIGNED_IN = "/-/signed-in"

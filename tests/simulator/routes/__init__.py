"""The REST routes, one module an area, and the pages that a browser sees."""

from dataclasses import replace

from tests.simulator.routes import actions, apps, checks, git, issues

# Checks come before git, whose `commits/{ref}` would swallow their paths.
_NAMED = [*actions.routes, *apps.routes, *checks.routes, *git.routes, *issues.routes]
_BY_NAME = "/repos/{owner}/{repo}"

# A renamed repository redirects to the same route under its id.
API_ROUTES = _NAMED + [
    replace(route, path=route.path.replace(_BY_NAME, r"/repositories/{repo_id:\d+}"))
    for route in _NAMED
    if route.path.startswith(_BY_NAME)
]

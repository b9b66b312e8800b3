"""The headers that keep a stranger's text, and a private repository's pages, where they are."""

from aiohttp import web

POLICY_HEADER = "Content-Security-Policy"


def policy(form_action: str = "'self'") -> str:
    return (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        f"connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action {form_action}"
    )


_DEFAULTS = {
    POLICY_HEADER: policy(),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _DEFAULTS.items():
        response.headers.setdefault(name, value)
    # No cache may keep a page, or a repository that turns private would not close at once.
    static = isinstance(response, web.FileResponse)
    response.headers.setdefault("Cache-Control", "no-cache" if static else "no-store")

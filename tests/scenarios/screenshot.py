"""Draw a comment's snapshot much as GitHub would, to look at it."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.conftest import QUIET_CHROMIUM
from tests.report.rendered import to_html
from tests.scenarios.story import SNAPSHOTS

STYLE = """
body { margin: 0; font: 14px/1.5 sans-serif; color: #1f2328 }
main { margin: 1px; padding: 0 16px; border: 1px solid #d1d9e0; border-radius: 6px }
p, pre, details, blockquote, ul { margin: 0 0 16px }
h3, h4 { margin: 20px 0 16px; line-height: 1.25 }
a { color: #0969da }
code { font: 85% monospace; background: #818b981f; padding: .2em .4em; border-radius: 6px }
pre { background: #f6f8fa; padding: 16px; border-radius: 6px; overflow: auto }
pre code { background: none; padding: 0 }
blockquote { padding: 0 1em; color: #59636e; border-left: .25em solid #d1d9e0 }
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", choices=sorted(path.stem for path in SNAPSHOTS.iterdir()))
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    comment = to_html((SNAPSHOTS / f"{arguments.snapshot}.md").read_text(encoding="utf-8"))
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)
        page = browser.new_page(viewport={"width": 850, "height": 100})
        page.set_content(f"<style>{STYLE}</style><main>{comment}</main>")
        page.screenshot(path=arguments.image, full_page=True)


if __name__ == "__main__":
    main()

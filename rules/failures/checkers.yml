# Checkers that are not tied to one language. Those that print `file:line: message` need no rule.
failures:
  - id: yamllint-error
    reason: yamllint lists a file's problems under its name, as ESLint does.
    rank: 1
    match: '^ +(?P<line>\d+):\d+ +error +(?P<message>.+?)  \((?P<type>[a-z-]+)\)$'
    context:
      - {before: '^(?P<file>[^\s:]+\.\w+)$', within: 300}
    reproduce: yamllint {file}
    examples:
      match: ["./shop.yml\n  2:4       error    trailing spaces  (trailing-spaces)"]
      ignore: ["  1:1       warning  missing document start \"---\"  (document-start)"]

  - id: hadolint-problem
    reason: hadolint fails on its warnings too, and a Dockerfile has no extension.
    kind: symptom
    match: '^(?P<file>\S+):(?P<line>\d+) (?P<type>(?:DL|SC)\d{4}) (?:\w+: )?(?P<message>.+)'
    reproduce: hadolint {file}
    examples:
      match: ["Dockerfile:3 DL3008 warning: Pin versions in apt get install."]
      ignore: ["Dockerfile:3"]

  - id: broken-link
    reason: HTML-Proofer, markdown-link-check, lychee, awesome_bot and Sphinx's link check.
    rank: -1
    match: '^ *(?:\* +(?P<message>(?:External link \S+ failed|internally linking to |linking to internal hash|internal (?:image|script) \S+ does not exist).*)|(?P<message2>External link \S+ failed.*)|\[✖\] (?P<message3>\S+ → Status: .*)|\* \[(?P<type>4\d\d|ERROR)\] (?P<message4><?\w+://.+)|\( *\S+: line +\d+\) broken +(?P<message5>.+)|\d+\. \[L\d+\] +(?P<message6>.*https?://.+))'
    examples:
      match:
        - "  *  External link https://example.org/gone failed: 404 No error"
        - "  [✖] https://example.org/gone → Status: 404"
      ignore: ["  [✓] https://example.org/"]

  - id: dependabot-error
    reason: Dependabot ends with a table of its errors' names.
    match: '^\| (?P<message>[a-z]+(?:_[a-z]+)+) +\|'
    context:
      - {before: '^Dependabot encountered ''\d+'' error', within: 30, required: true}
    examples:
      match: ["Dependabot encountered '1' error(s) during execution\n| dependency_file_not_found |"]
      ignore: ["| unit_price | 3 |"]

  - id: checker-failed
    reason: A checker repeats that it failed.
    kind: wrapper
    match: '^(?:Error: )?Dependabot encountered |^Failure running container \w+|HTML-Proofer found \d+ failures?|^ *ERROR: \d+ dead links? found'
    examples:
      match: ["Dependabot encountered an error performing the update"]
      ignore: ["HTML-Proofer finished successfully."]

# The system's package managers, git, and shell scripts.
failures:
  - id: apt-summary
    reason: apt sums up the errors above.
    kind: wrapper
    match: &apt-wrapper '^ *E: (?:Unable to fetch some archives|Some index files failed|Unable to lock (?:the administration )?directory|Sub-process \S+ returned an error|Couldn''t find any package by)'
    examples:
      match: ["E: Unable to fetch some archives, maybe run apt-get update or try with --fix-missing?"]
      ignore: ["E: Unable to locate package libzz-dev"]

  - id: dpkg-remark
    reason: Packages say these whenever they are installed without a terminal or an init system.
    kind: ignore
    match: '^debconf: (?:delaying|unable to initialize|\(|falling back)|^invoke-rc\.d: (?:could not determine current runlevel|policy-rc\.d denied)|^Not building database; man-db'
    examples:
      match: ["invoke-rc.d: policy-rc.d denied execution of start."]
      ignore: ["invoke-rc.d: initscript shop, action \"start\" failed."]

  - id: apt-index-unread
    reason: When apt cannot read a repository's index, it calls the repository unsigned.
    kind: ignore
    match: '^ *E: The repository ''.*'' (?:is not signed|is no longer signed|no longer has a Release)'
    context:
      - {before: '^ *E: Failed to fetch ', within: 1, required: true}
    examples:
      match: ["E: Failed to fetch https://example.org/InRelease  503\nE: The repository 'https://example.org stable InRelease' is not signed."]
      ignore: ["W: GPG error: NO_PUBKEY 1234\nE: The repository 'https://example.org stable InRelease' is not signed."]

  - id: apt-error
    reason: apt marks its errors with E.
    match: '^ *E: (?P<message>(?:Failed to|Unable to|Could not|Package ''|The repository|Version ''|Release |Repository ''|Unmet dep|Held packages|There (?:are|were)|dpkg was|Malformed|Conflicting).*)'
    unless: *apt-wrapper
    context:
      - {before: '^ *(?P<value>\S+ : (?:Depends|Breaks|Conflicts): .+)', within: 10}
      - {before: '^ *W: Failed to fetch \S+ +(?P<value>Temporary failure resolving .+)', within: 6}
    detail: '^ +(?:Hashes of|- [A-Z]|Last modification|Release file created)'
    examples:
      match: ["E: Unable to locate package libzz-dev"]
      ignore: ["E: Some index files failed to download. They have been ignored, or old ones used instead."]

  - id: dpkg-error
    reason: dpkg names the package, and explains below.
    match: '^dpkg: error processing (?P<message>.+):$'
    context:
      - {after: '^ (?P<value>\S.*)', within: 1}
    detail: '^ '
    examples:
      match: ["dpkg: error processing package shop (--configure):"]
      ignore: ["dpkg: warning: downgrading shop from 2.0 to 1.0"]

  - id: apk-index-unread
    reason: When apk cannot read an index, it warns, and then finds no package.
    match: '^ *(?:WARNING|ERROR): (?P<message>.*https?://.*(?:temporary error|network error|DNS: transient).*)'
    context:
      - {after: '^ *ERROR: (?:unable to select packages|unsatisfiable constraints)|errors?; \d+ distinct', within: 5, required: true}
    examples:
      match: ["WARNING: fetching https://example.org/main: temporary error (try again later)\nERROR: unable to select packages:"]
      ignore: ["WARNING: fetching https://example.org/main: temporary error (try again later)\nOK: 9 MiB in 15 packages"]

  - id: apk-unsatisfiable
    reason: apk lists the packages that it could not find.
    kind: follow-on
    follows: [apk-index-unread]
    match: '^ *ERROR: (?:unable to select packages|unsatisfiable constraints):'
    context:
      - {after: '^ +(?P<message>\S.*):$', within: 1}
    detail: '^  '
    examples:
      match: ["ERROR: unable to select packages:\n  bsah (no such package):"]
      ignore: ["OK: 9 MiB in 15 packages"]

  - id: choco-feed-unread
    reason: When Chocolatey cannot read its feed, it says so, and then finds no package.
    match: '^ *(?P<message>(?:Failed to fetch results from V2 feed|Error retrieving packages from source) .*)'
    detail: '^ '
    examples:
      match: [" Failed to fetch results from V2 feed at 'https://example.org/api/v2/Packages()' with following message : timeout"]
      ignore: ["Chocolatey installed 1/1 packages."]

  - id: choco-not-installed
    reason: Chocolatey could not find or install a package.
    kind: follow-on
    follows: [choco-feed-unread]
    match: '^ *(?:- \S+ - )?(?P<message>\S+ not installed\. (?:The package was not found|An error occurred).*)'
    examples:
      match: ["nijna not installed. The package was not found with the source(s) listed."]
      ignore: ["ninja v1.12.0 already installed."]

  - id: dnf-mirror-error
    reason: dnf says why a mirror failed, and then that it has no other.
    match: '^ +- (?P<message>(?:Curl error \(|Status code: ).+)'
    context:
      - {after: '^Error: Failed to download metadata', within: 1, required: true}
    detail: '^Error: Failed to download metadata'
    examples:
      match: ["  - Status code: 503 for https://example.org/repomd.xml\nError: Failed to download metadata for repo 'base'"]
      ignore: ["  - Status code: 503 for https://example.org/repomd.xml\nDependencies resolved."]

  - id: dnf-error
    reason: dnf and yum could not read a repository, or find or check a package.
    match: '^Error: (?P<message>(?:Failed to download (?:metadata|packages)|Unable to find a match|Error downloading packages|GPG check FAILED).*)|^(?P<message2>Cannot find a valid baseurl for repo.*|failure: \S+ from \S+ \[Errno 256\].*)'
    context:
      - {before: '^(?:\[MIRROR\] \S+ |(?:https?://\S+ \[Errno \d+\] ))(?P<value>.+)', within: 4}
    detail: '^  '
    examples:
      match: ["Error: Unable to find a match: libzz-devel"]
      ignore: ["Package zlib-devel is already installed."]

  - id: package-download-failed
    reason: Package managers, wget and tar repeat that the download above them failed.
    kind: ignore
    match: '^ *(?:Error: (?:\S+ )?Failed to download resource|Download failed: https?://\S+$|error: failed to commit transaction \((?:unexpected|download library) error|Errors occurred, no packages were|\[FAILED\] \S+ No more mirrors|Unable to establish SSL connection|gzip: stdin: unexpected end of file|tar: (?:Child returned status|Error is not recoverable|Unexpected EOF))'
    context:
      - {before: '^ *(?:curl: \(\d+\) |error: failed retrieving file |\[MIRROR\] |GnuTLS: |[\d-]{10} [\d:]{8} ERROR \d{3}: |HTTP request sent, .*Read error)', within: 6, required: true}
    examples:
      match: ["curl: (18) transfer closed\ngzip: stdin: unexpected end of file"]
      ignore: ["gzip: stdin: unexpected end of file"]

  - id: curl-own-server
    reason: The nearest sign of a server is of the job's own, so this status or cut is no outage.
    # Each value here is one that the built-in flaky rules know for the job's own.
    kind: symptom
    rank: -4
    match: '^ *(?:curl: \((?:(?:22|56)\) The requested URL returned error: (?:408|429|5\d\d)|(?:16|18|52|92)\) |28\) (?:Operation|Connection) t|56\) Recv )|[\d-]{10} [\d:]{8} ERROR (?:429|5\d\d): )'
    context:
      - &own-address
        before: '\b(?:curl|wget|Connecting to)\b.*?(?P<value>localhost|127\.0\.0\.1|0\.0\.0\.0|http://[\w-]+:\d+)'
        within: 30
      - &own-address-below {after: '(?P<value>localhost|127\.0\.0\.1)', within: 2}
      - before: '(?P<value>(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):\d+|Container \S+ +(?:Started|Healthy))|(?P<value2>https?://(?:[\w-]+(?:\.[\w.-]*(?:local|internal|test|svc))?(?:[:/]|$)|(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+))|\b(?:curl|wget)\b.*(?:[ "''](?P<value3>(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.[\d.]+)|\$\S+(?P<value4>/(?:health|ready|livez)))'
        within: 60
        until: '\b(?:curl|wget) .*https://[\w-]+\.[a-z]|^--[\d: -]+-- +https://|[Dd]ownloading|^#\d+ \[.*\] RUN |^Step \d+/\d+ : RUN '
        required: true
    examples:
      match: ["Listening on localhost:8080\ncurl: (22) The requested URL returned error: 502"]
      ignore: ["Listening on localhost:8080\nDownloading\ncurl: (22) The requested URL returned error: 502"]

  - id: curl-error
    reason: curl and wget do not say which server failed them, so the nearest address is added.
    kind: symptom
    # Low, as a script that waits for a server prints many of these.
    rank: -4
    match: '^ *(?:curl: \(\d+\) |[\d-]{10} [\d:]{8} ERROR \d{3}: ).+'
    context:
      - *own-address
      - *own-address-below
      - {before: '\b(?:curl|wget) .*?(?P<value>https://[\w-]+\.[\w.-]+)', within: 30}
      - {before: '(?P<value>[Dd]ownloading|Connecting to [\w-]+\.[a-z][\w.-]*)', within: 4, until: '(?i)\b(?:downloaded|success\w*|installed|done|running|starting)\b'}
      - {after: '(?P<value>[Ff]ailed to download)', within: 2}
    examples:
      match: ["curl: (22) The requested URL returned error: 404", "2030-01-01 10:00:00 ERROR 404: Not Found."]
      ignore: ["curl 8.5.0 (x86_64-pc-linux-gnu)"]

  - id: git-transfer
    reason: One broken transfer gives several lines.
    kind: symptom
    rank: 3
    match: '^ *(?:Error: )?error: (?P<message>RPC failed; .+)'
    detail: '^ *(?:Error: )?(?:error: \d+ bytes|(?:fetch|send)-pack: |fatal: (?:early EOF|.*index-pack|[Tt]he remote end|expected |error reading section))'
    examples:
      match: ["error: RPC failed; curl 18 transfer closed with outstanding read data remaining"]
      ignore: ["error: pathspec 'nope' did not match any file(s) known to git"]

  - id: git-error
    reason: Builds often ask git something, and go on when it fails.
    kind: symptom
    rank: 2
    match: '^ *(?:Error: )?(?:fatal: (?P<message>.+)|error: (?P<message2>(?:pathspec |invalid path |unable to create file |failed to push|patch failed|Your local changes|could not apply).*))'
    unless: 'fatal: (?:\[|No names found|no tag exactly|not a git repository)'
    context:
      - before: '^ *(?:stderr: )?(?P<value>(?:remote: (?:Permission|Repository|Invalid|error)|! \[|ssh\w*: |\w+_exchange_identification: |\S+: Permission denied).*)'
        within: 4
    detail: '^(?:[\w.-]+(?:\[\d+: [^\]]+\])?: (?:errno=|Temporary failure|Name or service)|Please make sure|and the repository|hint: )'
    examples:
      match: ["fatal: couldn't find remote ref refs/heads/nope"]
      ignore: ["fatal: No names found, cannot describe anything."]

  - id: git-gave-up
    reason: git repeats that a submodule or a merge failed.
    kind: wrapper
    match: '^ *(?:Error: )?(?:fatal: clone of .* into submodule path .* failed|Failed to clone ''\S+''(?:\. Retry scheduled| a second time)|Automatic merge failed)'
    examples:
      match: ["Failed to clone 'rates' a second time, aborting"]
      ignore: ["fatal: repository 'https://example.org/rates.git/' not found"]

  - id: git-conflict
    reason: A merge, rebase or cherry-pick met a conflict.
    match: '^CONFLICT \((?P<type>[^)]+)\): (?P<message>Merge conflict in (?P<file>.+)|.+)'
    examples:
      match: ["CONFLICT (content): Merge conflict in cart.txt"]
      ignore: ["Auto-merging cart.txt"]

  - id: shell-command-missing
    reason: The shell could not run a command, and its exit code shows that this ended the script.
    match: '^ *(?:\S+: )(?:(?:line )?\d+: )?(?:exec: )?(?P<message>[^\s:]+: (?:(?:command )?not found|No such file or directory|Permission denied|cannot execute.*))$'
    context:
      - {after: '(?:exit code:?|exited with|Error|exit status|non-zero code:) 12[67]\b', within: 4, required: true}
    examples:
      match: ["build.sh: line 3: cmkae: command not found\nProcess completed with exit code 127."]
      ignore: ["build.sh: line 3: ccache: command not found\nbuilding without it"]

  - id: shell-script-error
    reason: The shell stops at these.
    kind: symptom
    match: '^(?P<file>\S+): (?:line )?(?P<line>\d+): (?P<message>[Ss]yntax error.*|unexpected EOF while.*|\S+ (?:unbound variable|parameter not set)|.*[Bb]ad substitution)$'
    detail: '^\S+: line \d+: `'
    examples:
      match: ["build.sh: line 3: RATE: unbound variable"]
      ignore: ["build.sh: line 3: warning: setlocale: cannot change locale"]

  - id: shellcheck-problem
    reason: ShellCheck points at the problem under the quoted line.
    match: '^ *\^-*\^? (?P<type>SC\d+)(?: \(\w+\))?: (?P<message>.+)'
    context:
      - {before: '^In (?P<file>.+) line (?P<line>\d+):$', within: 10, required: true}
    reproduce: shellcheck {file}
    examples:
      match: ["In deploy.sh line 2:\nrm $1\n   ^-- SC2086 (info): Double quote to prevent globbing."]
      ignore: ["  https://example.org/wiki/SC2086 -- Double quote to prevent globbing"]

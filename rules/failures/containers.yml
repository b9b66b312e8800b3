failures:
  - id: docker-step-failed
    reason: The step's own output, above this line, has the cause.
    kind: wrapper
    match: &docker-wrapper 'process ".*" did not complete successfully|^ *The command ''.*'' returned a non-zero code|executor failed running \[|Docker (?:pull|build) failed with exit code|^(?:Error: )?buildx (?:bake )?failed with: |Service ''\S+'' failed to build|building at STEP "RUN '
    examples:
      match: ['ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 2']
      ignore: ["ERROR: failed to solve: shop:9: not found"]

  - id: docker-pull-remark
    reason: Docker says these on its way to pulling an image.
    kind: ignore
    match: '^Unable to find image ''.+'' locally$|^[0-9a-f]{12}: Already exists$'
    examples:
      match: ["Unable to find image 'shop:9' locally"]
      ignore: ["docker: Error response from daemon: No such image: shop:9."]

  - id: docker-build-recap
    reason: BuildKit repeats the end of the failed step's output, and quotes the Dockerfile.
    kind: ignore
    match: '^ > \[.*\] .*:$|^(?:\S*/)?(?:\S+\.)?Dockerfile\S*:\d+$'
    context:
      - {before: '^#\d+ ERROR: ', within: 300, required: true}
    detail: '^(?:\d+\.\d+(?: |$)|-{6,}$| *\d+ \|)'
    examples:
      match: ["#7 ERROR: process did not complete\n------\n > [2/3] RUN make:\n0.2 make: not found"]
      ignore: [" > [2/3] RUN make:\n0.2 make: not found"]

  - id: docker-action-summary
    reason: Docker's build actions describe the build in these groups, even after it has failed.
    kind: ignore
    match: '^##\[group\](?:Reference|Build references|Check build summary support)$'
    detail: '^(?:\S+/\S+/\S+$|Build summary |No build reference)'
    examples:
      match: ["##[group]Check build summary support\nBuild summary supported!"]
      ignore: ["##[group]Reference manual"]

  - id: docker-build-error
    reason: The builder itself failed, not a command that it ran.
    match: '^(?:ERROR: |error: |target \S+: )?(?:failed to build: )?failed to solve(?: with frontend \S+)?: (?P<message>.+)|^(?P<message2>(?:COPY|ADD) failed: .+)'
    unless: *docker-wrapper
    # A cache's storage gives its answer between rules.
    detail: '^(?:-{40,}$|RESPONSE \d+: |ERROR CODE: |\W?<\?xml |RequestId:|Time:\S+</)'
    examples:
      match: ['ERROR: failed to solve: failed to compute cache key: "/cart.txt": not found']
      ignore: ['ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 2']

  - id: docker-daemon-error
    reason: Scripts often try a command, and go on when it fails.
    kind: symptom
    rank: 2
    match: '(?P<message>Error response from daemon: .+|Cannot connect to the Docker daemon.*|^ *(?:toomanyrequests|denied|unauthorized): .+|^ *manifest unknown.*|^(?:dependency failed to start: )?container \S+ (?:is unhealthy|exited \([1-9]).*)'
    unless: 'No such (?:container|image|network|volume)'
    examples:
      match: ["docker: Error response from daemon: manifest for shop:9 not found: manifest unknown."]
      ignore: ["Error response from daemon: No such container: shop"]

  - id: terraform-error
    reason: Terraform and OpenTofu draw a bar beside each diagnostic.
    match: '^│ Error: (?P<message>.+)'
    context:
      - {after: '^│ +on (?P<file>\S+) line (?P<line>\d+)', within: 4}
      - {after: '^│ (?P<value>[A-Z].+)', within: 12, until: '^╵'}
    detail: '^│'
    examples:
      match: ["│ Error: Unsupported argument\n│\n│   on main.tf line 4, in resource \"bucket\" \"logs\":"]
      ignore: ["│ Warning: Deprecated attribute"]

  - id: ansible-task-ignored
    reason: The playbook lets this task fail.
    kind: ignore
    match: '^ *(?:fatal|failed): \[[^\]]+\].* => '
    context:
      - {after: '^\.\.\.ignoring$', within: 1, required: true}
    examples:
      match: ["fatal: [web]: FAILED! => {\"rc\": 2}\n...ignoring"]
      ignore: ["fatal: [web]: FAILED! => {\"rc\": 2}\nPLAY RECAP"]

  - id: ansible-task
    reason: Ansible prints a failed task's result under its name.
    kind: symptom
    rank: 3
    match: '^ *(?:fatal|failed): \[[^\]]+\].* => (?:.*"msg": "(?P<message>(?:[^"\\]|\\.)+)"|.*)'
    context:
      - {before: '^ *TASK \[(?P<value>.+)\]', within: 50}
    examples:
      match: ['fatal: [web]: FAILED! => {"changed": false, "msg": "No package matching rates"}']
      ignore: ['ok: [web] => {"changed": false, "failed": false}']

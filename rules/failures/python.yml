failures:
  - id: python-exception
    reason: A traceback ends with the exception.
    kind: symptom
    rank: 2
    match: '^(?: *\| | *)(?P<type>(?:\w+\.)*(?:\w*(?:Error|Exception|Warning|Exit|Interrupt|Exist|Found|Expired|Timeout|Failed|Failure|Denied|Group)|StopIteration)|(?:[a-z_]\w*\.)+(?:[A-Z]\w+|\w*error|timeout))(?:: (?P<message>.*))?$'
    context:
      - before: '^[ |]*File "(?P<file>[^"]+)", line (?P<line>\d+)'
        until: '^[\w.]+(?:Error|Exception)\b'
        within: 8
        required: true
    examples:
      match:
        - |
          Traceback (most recent call last):
            File "/src/build.py", line 3, in <module>
              import yaml
          ModuleNotFoundError: No module named 'yaml'
      ignore: ["ValueError: this one was only logged"]

  - id: python-chained-exception
    reason: The exception that it led to comes next.
    kind: ignore
    match: '^ *[\w.]+(?:Error|Exception|error|timeout)(?:: .*)?$'
    context:
      - after: '^ *(?:During handling of the above exception|The above exception was the direct cause)'
        within: 2
        required: true
    examples:
      match: ["KeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:"]
      ignore: ["KeyError: 'a'"]

  - id: python-traceback
    reason: A traceback's frames quote source code, which may hold any words.
    kind: ignore
    match: '^ *Traceback \(most recent call last\):$|^ *(?:During handling of the above exception|The above exception was the direct cause)|^ +File ".+", line \d+'
    detail: '^ +(?:[~^]+$|[a-z_]\w*(?:(?:\.\w+)*[ (\[,]|$)|[)\]}"''])'
    examples:
      match: ["Traceback (most recent call last):"]
      ignore: ["Tracebacks are hidden"]

  - id: python-subprocess-failed
    reason: A script passes on the exit code of a command that it ran.
    kind: wrapper
    rank: 2
    match: 'CalledProcessError: Command .* returned non-zero exit status'
    examples:
      match: ["subprocess.CalledProcessError: Command '['make']' returned non-zero exit status 2."]
      ignore: ["except subprocess.CalledProcessError:"]

  - id: python-fatal-error
    reason: The interpreter crashed.
    rank: 3
    match: 'Fatal Python error: (?P<message>.+)|^Windows fatal exception: (?P<message2>access violation|stack overflow)'
    context:
      - after: '^  File "(?P<file>[^"]+)", line (?P<line>\d+) in (?P<value>\S+)'
    detail: '^(?:Current thread|Thread 0x|Stack \(|Python runtime state|  File |  \.\.\.|Extension modules)'
    examples:
      match: ["tests/test_a.py ..Fatal Python error: Segmentation fault"]
      ignore: ["No fatal Python errors"]

  - id: tox-failed
    reason: tox and nox say which environments failed, after the tool that failed in them.
    kind: wrapper
    match: '^ *\S+: (?:FAIL (?:code -?\d+|✖)|exit -?\d+ \([\d.]+ seconds\))|^  evaluation failed :\(|^ERROR: +(?:\S+: )?(?:commands failed|InvocationError|could not install deps)|^nox > (?:Command .* failed with exit code|Session \S+ failed|\* \S+: failed)'
    examples:
      match: ["  py311: FAIL code 1 (2.10=setup[1.50]+cmd[0.60] seconds)", "nox > Session tests failed."]
      ignore: ["  py311: OK (2.10=setup[1.50]+cmd[0.60] seconds)"]

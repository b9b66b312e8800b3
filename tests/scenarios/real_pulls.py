"""Four pull requests of pytorch/rl, rebuilt from the job names and failure lines that PyTorch's
Dr. CI published for them. Hosts are replaced. Where Dr. CI showed no line, the job has no log.
"""

import hashlib

from tests.harness import logs
from tests.simulator import CANCELLED, EXPIRED, PASS, Step, failed

CANCELED_STEP = failed(Step("./ci/run.sh", "##[error]The operation was canceled.", 0))
EXIT_CODE = logs.exit_code_only()
NO_LOG = failed(log=EXPIRED, minutes=1)


def line(text, exit_code=1):
    return Step("./ci/run.sh", text, exit_code)


def docker(exit_code):
    """The wrapper that hides a failure. Its container's id differs in each job."""

    def result(name):
        container = hashlib.sha256(name.encode()).hexdigest()
        command = f"docker exec -t {container} /exec"
        return line(f"RuntimeError: Command {command} failed with exit code {exit_code}")

    return result


def failed_test(test, error):
    return logs.pytest(f"test/{test}", error=error)


def no_artifact(name):
    """The uploads run side by side, so none can follow from another."""
    return failed(logs.missing_artifact(name), minutes=1)


def fetch(package, host, address=None):
    reason = f"Unable to connect to {host}.example.org:80:" if host else "Connection timed out"
    url = f"http://security.example.org/ubuntu/pool/{package}.deb"
    where = f" [IP: 203.0.113.{address} 80]" if address else ""
    return line(f"E: Failed to fetch {url}  {reason}{where}", 100)


def unit(*legs):
    return [f"Unit-tests on Linux / tests-{leg} / linux-job" for leg in legs]


def each(names, result):
    return dict.fromkeys(names, result)


CPU = unit("cpu (3.9)", "cpu (3.10)", "cpu (3.11)", "cpu (3.12)")
BENCHMARK = "Continuous Benchmark (PR) / {} Pytest benchmark".format
HABITAT = "Habitat Tests on Linux / tests (3.9, {}) / linux-job".format
LIBS = "Libs Tests on Linux / unittests-{} / linux-job".format
SOTA = "SOTA Tests on Linux / tests ({}) / linux-job".format
UPLOAD = "Build Windows Wheels / pytorch/rl / upload / wheel-py3_9-{}".format
NIGHTLY = "Push Binary Nightly / {}".format
WINDOWS = "Unit-tests on Windows / unittests-cpu / windows-job"
ON_LINUX = "(linux, ubuntu-22.04, 3.9, cp39-cp39, cpu, cpu)"
ON_MACOS = "(macos, macos-latest, 3.9, cp39-cp39, cpu, cpu)"

GNUPG = "universe/g/gnupg2/gnupg2_2.2.27-3ubuntu2.4_all"
GCC = "main/g/gcc-11/{}-11_11.4.0-1ubuntu1%7e22.04.2_amd64".format
CLIPPING = "test_cost.py::TestPPO::test_ppo_value_clipping[False-clip_value4-KLPENPPOLoss-device0]"
SCHEME = "test_transforms.py::TestRayModuleTransform::test_ray_module_transform_scheme_collector"
POLICY = "test_distributed.py::TestRayCollector::test_ray_collector_policy_constructor"
JOINED = (
    "torch.distributed.DistStoreError: Timed out after 61 seconds waiting for clients. "
    "1/{} clients joined."
).format

# For each: the jobs that failed only there, and those that failed on its base too.
PULLS = {
    2539: (
        {
            BENCHMARK("GPU"): line(
                "[W1204 13:20:30.695434757 CudaIPCTypes.cpp:16] Producer process has been "
                "terminated before all shared CUDA tensors released."
            ),
            HABITAT("12.1"): CANCELED_STEP,
            **each(CPU + unit("stable-gpu (3.10, 11.8)", "cpu-oldget (3.12)"), docker(2)),
            **each(unit("gpu (3.11, 12.1)", "olddeps (3.8, 11.6)"), docker(2)),
            **each(unit("optdeps (3.11, 12.1)"), docker(2)),
            **each([LIBS("gym (3.9, 12.1)"), LIBS("sklearn (3.9, 12.1)")], docker(2)),
            WINDOWS: line(
                "CommandNotFoundError: Your shell has not been properly configured to use "
                "'conda deactivate'."
            ),
        },
        {
            UPLOAD("cuda12_6"): line(
                "##[error]Unable to find any artifacts for the associated workflow", 0
            ),
            "Generate documentation / build-docs (3.10, 12.1) / linux-job": CANCELED_STEP,
        },
    ),
    2688: (
        {
            "Lint / python-source-and-configs / linux-job": docker(1),
            **each([BENCHMARK("CPU"), BENCHMARK("GPU")], EXIT_CODE),
            **each(
                CPU + unit("stable-gpu (3.10, 11.8)", "optdeps (3.11, 12.1)"),
                failed_test(
                    CLIPPING, "AttributeError: 'NoneType' object has no attribute 'requires_grad'"
                ),
            ),
            **each(
                unit("cpu-oldget (3.12)"),
                failed_test(CLIPPING, "AssertionError: Regex pattern did not match."),
            ),
            **each(
                unit("gpu (3.11, 12.1)"),
                failed_test(
                    "test_loggers.py::TestMLFlowLogger::test_log_video[steps1]",
                    "TypeError: an integer is required",
                ),
            ),
            SOTA("3.9, 12.1"): docker(1),
            UPLOAD("cuda11_8"): no_artifact("pytorch_rl__3.9_cu118_"),
        },
        {
            UPLOAD("cpu"): no_artifact("pytorch_rl__3.9_cpu_"),
            UPLOAD("cuda12_4"): NO_LOG,
            UPLOAD("cuda12_6"): no_artifact("pytorch_rl__3.9_cu126_"),
            HABITAT("12.1"): line("AttributeError: _ARRAY_API not found"),
            LIBS("sklearn (3.9, 12.1)"): CANCELED_STEP,
            **each(
                unit("olddeps (3.8, 11.6)"),
                failed_test(
                    "test_transforms.py::TestHash::test_trans_parallel_env_check[str]", "EOFError"
                ),
            ),
            WINDOWS: NO_LOG,
        },
    ),
    3225: (
        {
            BENCHMARK("GPU"): fetch(GNUPG, "security", 36),
            BENCHMARK("CPU"): CANCELLED,
            **each([LIBS("gym (3.9, 12.8)"), SOTA("3.9, 12.8")], docker(100)),
            NIGHTLY(f"build-wheel-unix {ON_LINUX}"): NO_LOG,
            NIGHTLY("build-wheel-windows (3.9, 3.9)"): NO_LOG,
            NIGHTLY("test-wheel-windows (3.9, 3.9)"): EXIT_CODE,
            HABITAT("12.8"): fetch(GNUPG, "security", 39),
            LIBS("sklearn (3.10, 12.8)"): fetch("main/e/e2fsprogs/libss2_1.46.5_amd64", "archive"),
            **{name: fetch(GNUPG, "archive", 81 + n) for n, name in enumerate(CPU)},
            **each(unit("gpu (3.11, 12.8)"), fetch(GCC("gcc"), None, 81)),
            **each(unit("optdeps (3.11, 12.8)"), fetch(GCC("cpp"), "archive", 82)),
            **each(unit("olddeps (3.9, 11.6)"), fetch(GNUPG, "archive", 36)),
            **each(unit("stable-gpu (3.10, 11.8)"), fetch(GNUPG, "archive", 83)),
        },
        {
            NIGHTLY(f"build-wheel-unix {ON_MACOS}"): EXIT_CODE,
            NIGHTLY(f"test-wheel-unix {ON_LINUX}"): EXIT_CODE,
            NIGHTLY(f"test-wheel-unix {ON_MACOS}"): EXIT_CODE,
        },
    ),
    3298: (
        {
            **each([BENCHMARK("GPU"), SOTA("3.10, 13.0")], CANCELLED),
            BENCHMARK("CPU"): EXIT_CODE,
            **each([HABITAT("12.8"), LIBS("gym (3.9, 12.8)")], docker(1)),
            **each(
                unit("olddeps (3.9, 11.6)"), failed_test(SCHEME, "RuntimeError: Socket Timeout")
            ),
            **each(
                unit("stable-gpu-distributed (3.12, 13.0)", "gpu-distributed (3.12, 13.0)"),
                failed_test(POLICY, JOINED(3)),
            ),
            **each(
                CPU[1:]
                + unit("cpu (3.13)", "optdeps (3.12, 13.0)")
                + unit("gpu (3.12, 13.0)", "stable-gpu (3.12, 13.0)"),
                failed_test(SCHEME, JOINED(2)),
            ),
        },
        each(
            [
                *unit("cpu (3.14)"),
                "Unit-tests on Windows / unittests-cpu (3.10, windows.4xlarge, cpu) / windows-job",
            ],
            failed_test(
                "test_transforms.py::TestConditionalSkip::test_trans_parallel_env_check[False-False]",
                "AttributeError: 'NonTensorStack' object has no attribute '_td_dim_names'. "
                "Did you mean: '_td_dim_name'?",
            ),
        ),
    ),
}


def run_workflows(target, jobs):
    workflows = {}
    for full_name, result in jobs.items():
        workflow, _, name = full_name.partition(" / ")
        workflows.setdefault(workflow, {})[name] = result(full_name) if callable(result) else result
    for workflow, results in workflows.items():
        target.run(results, workflow)


def rebuild(repo, number):
    only_here, on_base_too = PULLS[number]
    with repo.github.lock:
        run_workflows(repo.push(), each(only_here, PASS) | on_base_too)
        if number == 3225:
            title = "All Docker build failed due to Ubuntu archive outage"
            repo.open_issue(title, labels=["ci: sev"])
        pull = repo.open_pull(fork=True)
        run_workflows(pull, only_here | on_base_too)
    return pull

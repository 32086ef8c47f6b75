"""Builds the C++ tests with AddressSanitizer and UndefinedBehaviorSanitizer, and runs them."""

import os

from .project import run

PRESET = ("--preset", "sanitizers")
TESTS_FAILED = 8


def sign_off() -> bool:
    jobs = ("-j", str(len(os.sched_getaffinity(0))))
    print("Building the CMake preset `sanitizers`")
    run(["cmake", *PRESET])
    run(["cmake", "--build", *PRESET, *jobs])
    tests = run(["ctest", *PRESET, *jobs], allowed=(0, TESTS_FAILED))
    print(tests.stdout)
    return tests.returncode == 0

# SPDX-License-Identifier: MIT
"""What the tests need in order to run on a build of ./dev test --sanitize."""

from harness import SANITIZER

# Where the command, a program or the renderer has a second thread of ours.
THREADED = ["attach", "control", "host", "hud", "join", "slow_frames", "transparency", "top"]
# A program that is not ours cannot load a sanitized library, and these files are all about such.
FOREIGN = ["piglit", "programs", "stubs_on_programs", "vm_guest", "vm_host", "vm_transport"]
# These judge times that the instrumentation changes, and run no code that others do not.
TIMED = ["limits"]
# Under ASan's allocator, llvmpipe faults in fresh pages for each draw's vertices, which costs more
# than lighting them does.
OUTWEIGHED_BY_ASAN = ["test_a_planted_cost_gets_its_verdict[lights]"]
# ASan needs more stack than these leave, warns of swapcontext, takes a crash for its own, and is
# the hottest function where a program reads the clock.
CHANGED_BY_ASAN = ("-small-stack]", "-coroutine]", "SIGSEGV after", "[app-spin in the guest]")
# TSan itself hangs when a forked child joins Mesa's threads, outlives the main thread, and
# changes the status of a program whose driver fails to load.
BEYOND_TSAN = [
    "test_children_get_their_own_files",
    "test_a_child_does_not_write_over_its_parents_capture",
    "test_a_program_can_end_with_its_main_thread",
    "test_an_unknown_driver_is_named",
]


def suits(item):
    name = item.path.stem.removeprefix("test_")
    if item.get_closest_marker("unsanitized") or item.path.parent.name == "install":
        return False
    if SANITIZER == "thread":
        return name in THREADED and item.originalname not in BEYOND_TSAN
    if any(words in item.name for words in CHANGED_BY_ASAN):
        return False
    return name not in FOREIGN + TIMED and item.name not in OUTWEIGHED_BY_ASAN


def environment(folder):
    """Reports go to files, since nobody reads what a server or a child prints."""
    common = f"log_path={folder}/report"
    return {
        "ASAN_OPTIONS": f"{common}:detect_leaks=0:verify_asan_link_order=0",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        # Mesa and the host's GL lock in ways that it cannot see.
        "TSAN_OPTIONS": f"{common}:ignore_noninstrumented_modules=1"
        ":die_after_fork=0:exitcode=0:atexit_sleep_ms=0",
        "G_SLICE": "always-malloc",
    }


def take_reports(folder):
    texts = [path.read_text(errors="replace") for path in sorted(folder.iterdir())]
    for path in folder.iterdir():
        path.unlink()
    return "".join(texts)[:20000]

"""The line that a command shows while it keeps someone waiting."""

import subprocess
import sys

from terminal import ERASED, at_a_terminal

PROGRAM = """
import logging, time
from linkstack.common.progress import progress
from linkstack.common.waiting import waiting

logging.basicConfig()
with waiting("Outer"):
    with waiting("Inner [bold]"):
        for _ in progress(range(2), "fish"):
            time.sleep(0.6)
    logging.warning("a doubt")
    print("early")
print("result")
"""


def test_a_terminal_sees_the_latest_step_and_how_far_it_is_and_the_output_stays_clean():
    shown, output = at_a_terminal([sys.executable, "-c", PROGRAM], is_piped=True)
    assert "Inner [bold]: 1 of 2 fish" in shown and f"{ERASED}WARNING:root:a doubt" in shown
    assert shown.endswith(ERASED) and output == "early\nresult\n"


def test_what_a_step_prints_does_not_run_into_the_line():
    assert f"{ERASED}early" in at_a_terminal([sys.executable, "-c", PROGRAM])[0]


def test_a_log_file_gets_no_such_line():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("early\nresult\n", "WARNING:root:a doubt\n")

"""A solver that is an external command: started once a run, it prints its answers."""

import json
import os
import re
import shlex
import shutil
import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labsreport.campaign.fields import suggest
from labsreport.campaign.own.answers import ANSWER_KEYS, Answers
from labsreport.campaign.own.fingerprint import of_file
from labsreport.campaign.own.process import Fault, Process
from labsreport.errors import InputError

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_WHOLE_PLACEHOLDER = re.compile(r"(?:[-\w]+=)?\{(\w+)\}")
_BARE_SEQUENCE = re.compile(r"[-+01 ,\[\]]+")
_SCRIPTS = (".py", ".sh", ".jl", ".R", ".jar", ".js", ".pl", ".rb", ".lua", ".m")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: Path
    summary = "an external command"

    @classmethod
    def of(cls, words: tuple[str, ...], folder: Path) -> "Command":
        command = cls(words, folder)
        command._executable()
        return command

    @property
    def name(self) -> str:
        return Path(self._script() or self.words[0]).stem

    @property
    def description(self) -> str:
        return shlex.join(self.words)

    def fingerprint(self) -> str:
        script = self._script()
        return of_file(self.folder / script if script else self._executable())

    def check_task(self, task: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
        """Refuse placeholders that could not be filled, and settings that would have no effect."""
        for word in self.words:
            if (match := _WHOLE_PLACEHOLDER.fullmatch(word)) and match[1] not in task:
                raise InputError(f"a command cannot use {{{match[1]}}}; {suggest(match[1], task)}")
        used = {name for word in self.words for name in _PLACEHOLDER.findall(word)}
        for name in sorted(used & task.keys()):
            if task[name] is None:
                raise InputError(f"the command uses {{{name}}}, which has no value; give it one")
        for name in sorted(settings.keys() - used):
            raise InputError(f"the command does not use the setting {name}; add {{{name}}} to it")

    def run(self, task: Mapping[str, Any], answers: Answers, stop: threading.Event) -> float:
        """Make one run, and return the seconds that it took."""
        words = [
            _PLACEHOLDER.sub(lambda match: _word(task.get(match[1], match[0])), word) for word in self.words
        ]
        try:
            process = Process(words, self.folder, stop)
        except OSError as error:  # not this run's fault, so it must not be recorded
            raise InputError(f"cannot start {words[0]}: {error.strerror}; check the command") from None
        answers.start_clock()
        with closing(process):
            process.input.close()
            last_line, has_spoken = "", False
            while (line := process.read_line(answers.deadline)) is not None:
                if answer := _json_answer(line):
                    has_spoken = True
                    answers.add(answer, answers.elapsed())
                last_line = line.strip() or last_line
            seconds = answers.elapsed()
            if not has_spoken and (answer := _bare_answer(last_line, answers.is_labs)):
                answers.add(answer, seconds)
                has_spoken = True
            if not answers.has_succeeded and (failure := process.failure()):
                raise Fault(failure)
            if not has_spoken:
                raise Fault(f"printed no answer; its last line was {last_line[:80]!r}")
        return seconds

    def _script(self) -> str | None:
        return next((w for w in self.words if w.endswith(_SCRIPTS) and os.path.isfile(self.folder / w)), None)

    def _executable(self) -> Path:
        program = self.words[0]
        found = shutil.which(self.folder / program if "/" in program else program)
        if found is None:
            mend = "build it or correct the command"
            if os.path.isfile(self.folder / program):
                mend = "make it executable" if "/" in program else f"write ./{program}"
            raise InputError(f"there is no program {program!r} to run in {self.folder}; {mend}")
        return Path(found)


def _word(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def _json_answer(line: str) -> dict[str, Any] | None:
    """The answer on a line; None for a line of the solver's own log."""
    if not line.lstrip().startswith("{"):
        return None
    try:
        answer: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return answer if answer.keys() & ANSWER_KEYS else None


def _bare_answer(line: str, is_labs: bool) -> dict[str, Any] | None:
    if is_labs:
        return {"sequence": line} if _BARE_SEQUENCE.fullmatch(line) else None
    try:
        return {"value": float(line)}
    except ValueError:
        return None

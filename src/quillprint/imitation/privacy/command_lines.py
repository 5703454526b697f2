"""Detection of passwords that a shell command takes after a short option, as in ``-pSECRET``."""

import re
from collections.abc import Iterator

from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan

# An option's meaning depends on the program: for ``ssh``, ``-p`` is the port. Each value is the
# pattern of an option, up to the start of its secret argument.
_OPTIONS_BY_PROGRAM = {
    r"mysql\w*|mariadb[\w-]*|7za?": r"-p",  # "-p" and a space prompts for the password
    r"sshpass|mongo\w*|(?:docker|podman|az|oc) login": r"-p ?",
    r"curl": r"(?:-[A-Za-z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(?=\S+:)",
    r"redis-cli": r"-a ",
    r"zip|unzip|sqlcmd": r"-P ?",
    r"ldap[a-z]+": r"-w ?",
}
_ARGUMENT = r"""(?P<argument>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s`]{0,200}[^\s`.,;)])"""
_COMMAND_TAIL = r"(?:\\\r?\n|(?! \|| &&|; | ssh )[^\n])*\Z"
_PATTERNS = [
    (re.compile(option + _ARGUMENT), re.compile(rf"\b(?:{program})(?:\.exe)? {_COMMAND_TAIL}"))
    for program, option in _OPTIONS_BY_PROGRAM.items()
]
_OPTION_START = re.compile(r"-(?<=\s-)-?[A-Za-z]")  # ``re`` finds a literal first character fast
_MAX_COMMAND_LENGTH = 300


def find_command_passwords(text: str) -> Iterator[PrivateSpan]:
    """Yield the secret arguments in ``text``, and also the password alone of ``user:password``."""
    for candidate in _OPTION_START.finditer(text):
        position = candidate.start()
        for option_pattern, command_pattern in _PATTERNS:
            option = option_pattern.match(text, position)
            if option and command_pattern.search(
                text, max(position - _MAX_COMMAND_LENGTH, 0), position
            ):
                start, end = option.span("argument")
                yield PrivateSpan(start, end, PrivateKind.PASSWORD)
                if (colon_index := text.find(":", start, end)) >= 0:
                    yield PrivateSpan(colon_index + 1, end, PrivateKind.PASSWORD)

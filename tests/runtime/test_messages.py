import copy
import json
import pickle

import pytest

from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.messages import Message, Notice, OptionRef


def format_flag(reference):
    return f"--{reference.name}" + ("" if reference.value is None else f" {reference.value}")


def test_each_interface_spells_the_options():
    message = Message(t"{1234:,} of {'a'!r}. Set {OptionRef('seed', 0)} or {OptionRef('mine')}.")
    assert message == "1,234 of 'a'. Set `seed=0` or `mine`."
    assert message.render(format_flag) == "1,234 of 'a'. Set --seed 0 or --mine."


def test_nested_messages_and_errors_keep_their_references():
    error = OptionError(t"Set {OptionRef('author')}.")
    assert str(error) == "Set `author`."
    message = InputError(t"a.txt: {error} {error.message}").message
    assert message.render(format_flag) == "a.txt: Set --author. Set --author."


def test_user_text_that_resembles_a_reference_stays_text():
    assert Message(t"No {'`seed` {0}'}.").render(format_flag) == "No `seed` {0}."


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_notices_and_errors_survive_copying(clone):
    notice = clone(Notice("blended_authors", t"Set {OptionRef('author')}."))
    assert (notice.code, notice.render(format_flag)) == ("blended_authors", "Set --author.")
    assert json.dumps(notice) == '"Set `author`."'
    assert clone(OptionError(notice)).message.render(format_flag) == "Set --author."

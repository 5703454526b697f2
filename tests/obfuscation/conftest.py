import pytest

from quillprint.obfuscation.writer import Writer

ORNATE_TEXT = (
    "I came upon the house at length; and, although the hour was late, I did not wish to wait. "
    "It is a thing which I cannot explain; but I shall endeavour to do so, in order to be fair. "
    "The colour of the door was singular, and it seemed to be very old. "
)


@pytest.fixture(scope="session")
def ornate_text():
    return ORNATE_TEXT


@pytest.fixture(scope="session")
def earlier_texts():
    """The earlier texts of a writer with strong habits."""
    return [f"{ORNATE_TEXT * 4}I recieve letter number {number} gladly." for number in range(15)]


@pytest.fixture(scope="session")
def writer(earlier_texts):
    return Writer(earlier_texts)

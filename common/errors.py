"""The error that the user is shown."""


class PuppetryError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


def check_format(what: str, found: int, newest: int) -> None:
    if found > newest:
        raise PuppetryError(f"{what} was saved by a newer Video Puppetry. Update the add-on to use it")

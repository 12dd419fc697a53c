"""`lev import`"""


def import_blueprint() -> None:
    raise NotImplementedError

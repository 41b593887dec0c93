def tui() -> None:
    raise NotImplementedError


def write() -> None:
    raise NotImplementedError


def review() -> None:
    raise NotImplementedError


def label() -> None:
    raise NotImplementedError

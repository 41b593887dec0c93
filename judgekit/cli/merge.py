def merge() -> None:
    raise NotImplementedError

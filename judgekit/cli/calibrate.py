def calibrate() -> None:
    raise NotImplementedError

def register_jobs() -> None:
    pass

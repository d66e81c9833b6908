from tests.workbench.triggers.conftest import model  # noqa: F401

"""An invented hotel in two languages, for `roteiro serve --demo`."""

from config.demo.install import install_demo

__all__ = ["install_demo"]

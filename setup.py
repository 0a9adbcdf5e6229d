"""A checkout has the templates and static files beside the packages. A wheel must have them inside one."""

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithAssets(build_py):
    def run(self) -> None:
        super().run()
        for folder in ("templates", "static"):
            self.copy_tree(folder, f"{self.build_lib}/collectorweb/{folder}")


setup(cmdclass={"build_py": BuildWithAssets})

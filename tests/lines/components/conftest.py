from tests.lines.engine.conftest import bench

__all__ = ["bench"]

from collectorweb.sensitive.names import Withheld

__all__ = ["Withheld"]

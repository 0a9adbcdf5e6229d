import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collectorweb.settings")
application = get_wsgi_application()

# The views are imported now. What imports make stays to the end, so no page need wait for a collection to look at it.
import_module(settings.ROOT_URLCONF)
gc.freeze()

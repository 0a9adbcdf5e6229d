import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from collectorweb.startup import do_without_huge_pages

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collectorweb.settings")
do_without_huge_pages()
application = get_wsgi_application()

# The views are imported now. What imports make stays to the end, so no page need wait for a collection to look at it.
import_module(settings.ROOT_URLCONF)
gc.freeze()

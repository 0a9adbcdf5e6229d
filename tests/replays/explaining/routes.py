from urllib.parse import urlencode

from tests.security.people import ANY_ROLE, RUN
from tests.security.world import key

ROUTES = {f"{RUN}why/": ANY_ROLE, f"api/{RUN}explanation/": ANY_ROLE}


def address(route, world):
    return f"/{route.replace('<pk>', str(world.run.pk))}?{urlencode({'key': key(2)})}"

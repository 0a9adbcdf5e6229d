"""Walks every address with a reviewer's personal link. Unlike a browser, the client sends its cookie everywhere."""

from django.test import Client

from tests.security.routes import BY_METHOD, ROUTES
from tests.security.sweeping import ask, questions, text_of
from tests.security.test_access import turned_away
from tests.security.world import SECRET, TAG

MARKED = TAG[1:]


def test_a_link_opens_its_own_questions_and_is_a_stranger_everywhere_else(world):
    holder, stranger, faults, showing = world.link_holder(), Client(), [], set()
    for route, method, url, data in questions(world):
        if (answer := ask(holder, method, url, data)).status_code == 405:
            continue
        if "link holder" in BY_METHOD.get((method, route), ROUTES[route]):
            showing |= {route} if MARKED in text_of(answer) else set()
            if turned_away(answer) or answer.status_code >= 400 or SECRET in text_of(answer):
                faults.append(f"{method} {route} gives {answer.status_code}, or shows a secret")
        elif answer.status_code != (expected := ask(stranger, method, url, data).status_code):
            faults.append(f"{method} {route} gives {answer.status_code}, and a stranger {expected}")
        elif MARKED in answer.body.decode(errors="replace"):
            faults.append(f"{method} {route} shows data")
    assert not faults, "\n".join(faults)
    assert showing == {"review/<pk>/", "review/<pk>/questions/<number>/", "review/<pk>/questions/<number>/pass/"}

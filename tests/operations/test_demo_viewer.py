from django.contrib.auth.models import User

from collectorweb import registry
from collectorweb.roles import Role, roles_of
from operations.demo import load_demo


def test_the_demo_makes_a_viewer_once_and_says_how_to_sign_in(db, monkeypatch):
    monkeypatch.setattr(registry, "demo_parts", [])
    said = []
    load_demo(said.append)
    password = said[-1].split()[-1]
    load_demo(said.append)
    auditor = User.objects.get()
    assert (roles_of(auditor), auditor.check_password(password)) == ({Role.VIEWER}, True)

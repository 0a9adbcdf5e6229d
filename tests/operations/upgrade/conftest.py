from tests.notifications.conftest import webhook as webhook

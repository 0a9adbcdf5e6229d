from django.urls import path

from signin.factors import views as factors
from signin.local import SignIn
from signin.log import views as log
from signin.oidc import flow
from signin.oidc import views as oidc

urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign_in"),
    path("sign-in/sso/", flow.start, name="sign_in_start"),
    path("sign-in/callback/", flow.callback, name="sign_in_callback"),
    path("second-factor/", factors.own, name="second_factor"),
    path("users/<int:pk>/second-factor/remove/", factors.reset, name="second_factor_reset"),
    path("signing-in/", oidc.overview, name="sign_in_settings"),
    path("signing-in/provider/", oidc.edit, name="sign_in_provider"),
    path("signing-in/switch/", oidc.switch, name="sign_in_switch"),
    path("signing-in/test/", flow.start_test, name="sign_in_test"),
    path("signing-in/rules/<int:pk>/remove/", oidc.remove_rule, name="sign_in_rule_remove"),
    path("signing-in/second-factor/", factors.require, name="second_factor_require"),
    path("audit/", log.entries, name="audit_log"),
    path("audit/check/", log.check, name="audit_check"),
]

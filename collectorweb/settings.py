"""Django's settings. What an operator may change comes from the environment."""

import logging.config
import secrets
import socket
from datetime import timedelta
from pathlib import Path

from collectorweb import environment as env
from collectorweb.api_settings import REST_FRAMEWORK as REST_FRAMEWORK
from collectorweb.api_settings import SPECTACULAR_SETTINGS as SPECTACULAR_SETTINGS
from collectorweb.home import stored_text

COLLECTOR_HOME = env.data_folder()

# A wheel holds the templates and static files inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = env.text("SECRET_KEY") or stored_text(COLLECTOR_HOME / "secret-key", lambda: secrets.token_urlsafe(50))
DEBUG = False
ALLOWED_HOSTS = env.text("ALLOWED_HOSTS", "127.0.0.1, localhost, [::1]").replace(",", " ").split()

_public = env.public_url()
PUBLIC_URL = _public.geturl()
"""Where people reach the site. The links in notifications start with it."""
ALLOWED_HOSTS.append(f"[{_public.hostname}]" if _public.netloc.startswith("[") else str(_public.hostname))
TRUSTED_PROXY = env.text("COLLECTOR_PROXY", "127.0.0.1" if _public.scheme == "https" else "")
if _public.scheme == "https":
    CSRF_TRUSTED_ORIGINS = [f"https://{_public.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

PRODUCT_APPS = [
    "lines",
    "ledger",
    "findings",
    "plans",
    "reviews",
    "connections",
    "notifications",
    "operations",
    "replays",
    "cases",
    "teams",
    "signin",
    "configuration",
]
"""Each has `urls`, `api.urls` and `registration`."""
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "crispy_forms",
    "crispy_bootstrap5",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "collectorweb",
    *PRODUCT_APPS,
    "collectorweb.apps.QueueConfig",  # After "operations", whose qcluster command must win.
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "signin.middleware.SignInMiddleware",
    "collectorweb.bounding.requests.SightMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "collectorweb.submissions.middleware.SubmissionMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "axes.middleware.AxesMiddleware",
    "collectorweb.audit.middleware.AuditMiddleware",
]

ROOT_URLCONF = "collectorweb.urls"
CSRF_FAILURE_VIEW = "collectorweb.submissions.expiry.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["collectorweb.templatetags.form_ids"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "collectorweb.roles.template_context",
            ],
        },
    },
]

DATABASES = {"default": env.database(COLLECTOR_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MACHINE = env.text("COLLECTOR_MACHINE", socket.gethostname())
RUN_TIME_LIMIT_SECONDS = env.hours("COLLECTOR_RUN_HOURS", 12) * 3600
RUN_MEMORY_LIMIT_MB = env.number("COLLECTOR_RUN_MEMORY_MB", 8_000, 1, 10_000_000)
COMPILED_MACROS = env.switch("COLLECTOR_COMPILED_MACROS", True)
WORKERS = env.number("COLLECTOR_WORKERS", 2, 1, 256)
Q_CLUSTER = {
    "name": "collectorweb",
    "orm": "default",
    "workers": WORKERS,
    # django-q2 hands a task out again after `retry` seconds, counted from when it was fetched, even if it still runs.
    "timeout": int(RUN_TIME_LIMIT_SECONDS) + 3600,
    "retry": 4 * (int(RUN_TIME_LIMIT_SECONDS) + 3600),
    "queue_limit": 1,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "save_limit": -1,
    "poll": 0.1,
}

KEEP_RUNS_FOR = timedelta(days=env.number("COLLECTOR_KEEP_DAYS", 90, 0, 36_500))
KEEP_RUNS_AT_LEAST = env.number("COLLECTOR_KEEP_MIN_RUNS", 10, 1, 1_000_000)
KEEP_RUNS_AT_MOST = env.number("COLLECTOR_KEEP_MAX_RUNS", 1000, 1, 1_000_000)
KEEP_INPUTS_FOR = timedelta(days=env.number("COLLECTOR_KEEP_INPUT_DAYS", 30, 0, 36_500))
KEEP_EVIDENCE_FOR = timedelta(days=env.number("COLLECTOR_KEEP_EVIDENCE_DAYS", 2557, 0, 36_500))
KEEP_AUDIT_FOR = timedelta(days=env.number("COLLECTOR_KEEP_AUDIT_DAYS", 2557, 30, 36_500))
STALE_AFTER_DAYS = env.number("COLLECTOR_STALE_DAYS", 3, 0, 36_500)

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By address alone, one person could lock out a whole office. By name alone, anyone could lock out the admin.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_USERNAME_CALLABLE = "collectorweb.accounts.throttle.attempted_name"
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
# The log names the address. A name may be a password in the wrong box.
AXES_SENSITIVE_PARAMETERS = ["username", "code", "seed", "held_form"]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign_in"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],  # Bootstrap draws its form controls with data: images.
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

USE_I18N = False
TIME_ZONE = env.time_zone()

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

CRISPY_ALLOWED_TEMPLATE_PACKS = ["bootstrap5"]
CRISPY_TEMPLATE_PACK = "bootstrap5"
# A generated form posts a field for each setting of each list item, and percent-encoding makes a script longer.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
MESSAGE_TAGS = {40: "danger"}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s%(run)s: %(message)s"}},
    "filters": {"run": {"()": "collectorweb.logs.RunFilter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["run"]}},
    "root": {"handlers": ["console"], "level": env.log_level("WARNING")},
    "loggers": {
        "django": {"level": "INFO"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        **{
            name: {"level": env.log_level("INFO")}
            for name in ("lines.runs.worker", "operations.scheduling", "operations.retention")
        },
    },
}
# Django would first set up its own handlers, which mail errors to admins and import the pages for debugging to do so.
LOGGING_CONFIG = None
logging.config.dictConfig(LOGGING)

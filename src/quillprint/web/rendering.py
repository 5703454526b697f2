"""The app's templates, which can import those of the reports."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader

from quillprint.reports.page import get_environment


def render_template(template_name: str, **context: Any) -> str:
    return _get_app_environment().get_template(f"app/{template_name}").render(zip=zip, **context)


@cache
def _get_app_environment() -> Environment:
    app_loader = PrefixLoader({"app": PackageLoader("quillprint.web")})
    return get_environment().overlay(
        loader=ChoiceLoader([app_loader, PackageLoader("quillprint.reports")])
    )

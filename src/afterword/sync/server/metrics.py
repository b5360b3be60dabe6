"""Counting requests for Prometheus. No label says whose they were."""

import time
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)


def install(app: FastAPI) -> None:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    seconds = Histogram(
        "afterword_request_seconds", "Time to answer.", ["route", "status"], registry=registry
    )

    @app.middleware("http")
    async def measure(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        began, status = time.monotonic(), 500
        try:
            response = await answer(request)
            status = response.status_code
            return response
        finally:
            route = getattr(request.scope.get("route"), "path", "other")
            seconds.labels(route, status).observe(time.monotonic() - began)

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Get this copy's request counts and times, in Prometheus's format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

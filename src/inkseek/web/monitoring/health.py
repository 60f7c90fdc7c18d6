"""`/healthz`, for load balancers and people, and `/metrics`, for Prometheus."""

import threading
import time
from typing import Any

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue

from inkseek.accounts.digests import same
from inkseek.app import Inkseek
from inkseek.app.health import current_problems, index_parts

NOT_KEPT = {"Cache-Control": "no-store"}
SECONDS_BETWEEN_LOOKS = 0.5
SILENT_DATABASE_SECONDS = 10


class Health:
    """A quick look at each part. However many ask, one thread looks, and not too often."""

    def __init__(self, inkseek: Inkseek) -> None:
        self._inkseek = inkseek
        self._looking = threading.Lock()
        self._looked_at = 0.0
        self._problems: dict[str, str] = {}

    def problems(self) -> dict[str, str]:
        """What is wrong, by the name of the part."""
        if time.monotonic() - self._inkseek.follower.polled_at > SILENT_DATABASE_SECONDS:
            return {"database": "It has not answered for several seconds."}
        if time.monotonic() - self._looked_at > SECONDS_BETWEEN_LOOKS and self._looking.acquire(
            blocking=False
        ):
            try:
                self._problems, self._looked_at = current_problems(self._inkseek), time.monotonic()
            finally:
                self._looking.release()
        return self._problems


def register(flask_app: Flask, inkseek: Inkseek) -> None:
    health = Health(inkseek)

    def is_operator() -> bool:
        token, given = inkseek.settings.metrics_token, request.headers.get("Authorization", "")
        return bool(token) and same(given, f"Bearer {token}")

    @flask_app.get("/healthz")
    def healthz() -> ResponseReturnValue:
        """Pages are served through any outage but the database's, so only that one is a 503."""
        problems = health.problems()
        status = "down" if "database" in problems else "degraded" if problems else "ok"
        report: dict[str, Any] = {"status": status, "failing": sorted(problems)}
        if is_operator():  # the causes name hosts
            report["causes"] = problems
        return jsonify(report), 503 if status == "down" else 200, NOT_KEPT

    @flask_app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        if not is_operator():
            advice = "Set metrics_token, and send it as `Authorization: Bearer TOKEN`.\n"
            return Response(advice, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
        from inkseek.web.monitoring.metrics import CONTENT_TYPE, exposition

        problems = health.problems()
        parts = ("database", "disk", "indexer", *index_parts(inkseek.settings).values())
        working = {part: part not in problems for part in parts}
        return Response(exposition(flask_app, inkseek, working), headers=NOT_KEPT, content_type=CONTENT_TYPE)

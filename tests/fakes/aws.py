"""Routes requests by botocore's service models, and enforces the limits that boto3 does not."""

import re
import threading
from functools import cache

import botocore.session

from fakes.server import FakeServer, Response

STATUSES = {
    "AccessDenied": 403,
    "ResourceNotFound": 404,
    "Conflict": 409,
    "ServiceQuotaExceeded": 402,
    "InternalServer": 500,
}


class Clock:
    """Time that passes only when somebody waits."""

    def __init__(self, start):
        self.start = self.time = start

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    @property
    def waited(self):
        return self.time - self.start


class Refusal(Exception):
    """Its arguments are the error's code, without `Exception`, and its message."""


def require(condition, message, code="Validation"):
    if not condition:
        raise Refusal(code, message)


class FakeAws(FakeServer):
    """Each operation is a method of the same name, which takes the request's members."""

    services = ()
    throttling_status = 429

    def __init__(self, clock):
        self.clock = clock
        self.calls = []
        self.refusals = {}
        """By operation: the codes with which its next calls are refused."""
        self._lock = threading.Lock()

    @property
    def environment(self):
        names = (_model(each).service_id.upper().replace(" ", "_") for each in self.services)
        names = [name.replace("-", "_") for name in names]
        return {f"AWS_ENDPOINT_URL_{name}": self.url for name in names}

    def received(self, operation):
        return [members for name, members in self.calls if name == operation]

    def handle(self, request):
        operation, members = self._route(request)
        with self._lock:
            self.calls.append((operation.name, members))
            try:
                signed = request.headers.get("Authorization", "").startswith("AWS4-HMAC-SHA256")
                require(signed, "Missing authentication token", "AccessDenied")
                if codes := self.refusals.get(operation.name):
                    raise Refusal(codes.pop(0), f"{operation.name} was refused")
                _validate(members, operation.input_shape)
                body = getattr(self, operation.name)(**members)
            except Refusal as refusal:
                code, message = refusal.args
                status = self.throttling_status if code == "Throttling" else STATUSES.get(code, 400)
                body = {"__type": f"{code}Exception", "message": message}
                return Response(body, status, {"x-amzn-ErrorType": body["__type"]})
        return Response(body, operation.http.get("responseCode", 200))

    def _route(self, request):
        members = (request.json if request.body else {}) | request.query
        if "maxResults" in members:
            members["maxResults"] = int(members["maxResults"])
        for model in map(_model, self.services):
            for name in (name for name in model.operation_names if hasattr(self, name)):
                operation = model.operation_model(name)
                path = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", operation.http["requestUri"])
                match = re.fullmatch(path, request.path)
                named = request.headers.get("X-Amz-Target", name).split(".")[-1] == name
                if match and named and request.method == operation.http["method"]:
                    return operation, members | match.groupdict()
        raise AssertionError(f"no operation at {request.method} {request.path}")


@cache
def _model(service):
    return botocore.session.get_session().get_service_model(service)


def _validate(value, shape):
    limits = shape.metadata
    if shape.type_name == "structure":
        for name, member in () if shape.is_document_type else value.items():
            _validate(member, shape.members[name])
        return
    size = len(value) if isinstance(value, str | list | dict) else value
    require(limits.get("min", size) <= size <= limits.get("max", size), f"{shape.name}: {size}")
    if "pattern" in limits:
        require(re.fullmatch(limits["pattern"], value), f"{shape.name} does not fit its pattern")
    require(value in limits.get("enum", [value]), f"{shape.name} is not a known value")
    for each in value if shape.type_name == "list" else ():
        _validate(each, shape.member)

"""The parts of GitHub's API that the Action uses, with their documented limits and errors."""

import base64
import itertools
import re
import shutil
import subprocess
from urllib.parse import urlencode

from fakes.server import FakeServer, Response

GIT = shutil.which("git")  # Found now, because a test may take git off the PATH.
REPOSITORY = "acme/shop"
TOKEN = "token-of-the-workflow"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
DENIED = Response({"message": "Resource not accessible by integration"}, 403)
NOT_FOUND = Response({"message": "Not Found"}, 404)

# The method, the path after the repository, the permission that it needs, and its handler.
ROUTES = (
    ("GET", r"issues/(\d+)/comments", None, "list_comments"),
    ("POST", r"issues/(\d+)/comments", "pull-requests", "create_comment"),
    ("PATCH", r"issues/comments/(\d+)", "pull-requests", "edit_comment"),
    ("DELETE", r"issues/comments/(\d+)", "pull-requests", "delete_comment"),
    ("GET", r"pulls", None, "list_pulls"),
    ("GET", r"pulls/(\d+)", None, "get_pull"),
    ("POST", r"statuses/(\w+)", "statuses", "create_status"),
    ("GET", r"git/commits/(\w+)", None, "get_commit"),
    ("GET", r"git/trees/(\w+)", None, "get_tree"),
    ("GET", r"git/blobs/(\w+)", None, "get_blob"),
)


def invalid(message):
    return Response({"message": "Validation Failed", "errors": [{"message": message}]}, 422)


class FakeGitHub(FakeServer):
    """Serves the objects of the git repository in `folder`, under GitHub Enterprise's prefix."""

    def __init__(self, folder):
        self.folder = folder
        self.user = BOT
        self.writes = {"pull-requests", "statuses"}
        self.tree_limit = 100_000
        self.pulls = {}
        self.comments = []
        self.statuses = []
        self.intercept = lambda request, serve: serve()
        """Replace it to fail, delay or follow up a request."""
        self._ids = itertools.count(1)

    @property
    def environment(self):
        return {
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "41",
            "INPUT_GITHUB-TOKEN": TOKEN,
        }

    def open_pull(self, number, head, base, source=REPOSITORY, branch="change"):
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "head": {
                "sha": head,
                "ref": branch,
                "label": f"{source.split('/')[0]}:{branch}",
                "repo": {"full_name": source},
            },
            "base": {"sha": base, "ref": "main"},
        }
        return self.pulls[number]

    def add_comment(self, number, body, user):
        self.comments.append({"id": next(self._ids), "pull": number, "body": body, "user": user})
        return self.comments[-1]

    def states(self, sha):
        return [status["state"] for status in self.statuses if status["sha"] == sha]

    def handle(self, request):
        return self.intercept(request, lambda: self._route(request))

    def _route(self, request):
        if not request.headers.get("User-Agent"):
            return Response({"message": "Request forbidden by administrative rules."}, 403)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Response({"message": "Bad credentials"}, 401)
        if request.path == "/api/v3/user":
            return DENIED if self.user["type"] == "Bot" else Response(self.user)
        if request.path == "/api/graphql":
            return Response({"data": {"viewer": {"login": self.user["login"]}}})
        for method, path, permission, handler in ROUTES:
            match = re.fullmatch(f"/api/v3/repos/{REPOSITORY}/{path}", request.path)
            if match and method == request.method:
                if permission and permission not in self.writes:
                    return DENIED
                return getattr(self, f"_{handler}")(request, *match.groups())
        return NOT_FOUND

    def _page(self, request, items):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return Response(items[(page - 1) * size : page * size], headers=link)

    def _list_comments(self, request, number):
        return self._page(request, [c for c in self.comments if c["pull"] == int(number)])

    def _create_comment(self, request, number):
        if int(number) not in self.pulls:
            return NOT_FOUND
        body = request.json["body"]
        return _refusal(body) or Response(self.add_comment(int(number), body, self.user), 201)

    def _comment(self, id):
        return next((comment for comment in self.comments if comment["id"] == int(id)), None)

    def _edit_comment(self, request, id):
        """Write access is enough to edit anybody's comment."""
        if not (comment := self._comment(id)):
            return NOT_FOUND
        if refusal := _refusal(request.json["body"]):
            return refusal
        comment["body"] = request.json["body"]
        return Response(comment)

    def _delete_comment(self, request, id):
        if not (comment := self._comment(id)):
            return NOT_FOUND
        self.comments.remove(comment)
        return Response(b"", 204)

    def _list_pulls(self, request):
        state, label = request.query.get("state", "open"), request.query.get("head")
        pulls = [pull for pull in self.pulls.values() if pull["state"] == state]
        return self._page(request, [p for p in pulls if label in (None, p["head"]["label"])])

    def _get_pull(self, request, number):
        return Response(self.pulls[int(number)]) if int(number) in self.pulls else NOT_FOUND

    def _create_status(self, request, sha):
        status = request.json
        description = status.get("description") or ""
        if not self._git("cat-file", "commit", sha):
            return invalid(f"No commit found for SHA: {sha}")
        if status["state"] not in ("error", "failure", "pending", "success"):
            return invalid("state is not included in the list")
        if len(description) > 140:
            return invalid("description is too long (maximum is 140 characters)")
        if any(ord(character) > 0xFFFF for character in description):
            return invalid("description doesn't accept 4-byte Unicode")
        self.statuses.append(status | {"sha": sha})
        return Response(status, 201)

    def _get_commit(self, request, sha):
        if (line := self._git("rev-list", "--parents", "-n1", sha)) is None:
            return NOT_FOUND
        return Response({"sha": sha, "parents": [{"sha": p} for p in line.decode().split()[1:]]})

    def _get_tree(self, request, sha):
        recursive = ["-r", "-t"] * ("recursive" in request.query)
        if (listing := self._git("ls-tree", "-z", *recursive, sha)) is None:
            return NOT_FOUND
        rows = re.findall(r"(\d+) (\w+) (\w+)\t([^\0]*)\0", listing.decode())
        tree = [dict(zip(("mode", "type", "sha", "path"), row, strict=True)) for row in rows]
        return Response({"tree": tree[: self.tree_limit], "truncated": len(tree) > self.tree_limit})

    def _get_blob(self, request, sha):
        if (content := self._git("cat-file", "blob", sha)) is None:
            return NOT_FOUND
        return Response({"encoding": "base64", "content": base64.encodebytes(content).decode()})

    def _git(self, *arguments):
        done = subprocess.run([GIT, *arguments], cwd=self.folder, capture_output=True)
        return None if done.returncode else done.stdout


def _refusal(body):
    if not body.strip():
        return invalid("Body cannot be blank")
    return len(body) > 65_536 and invalid("Body is too long (maximum is 65536 characters)")

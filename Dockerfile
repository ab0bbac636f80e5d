# A runner builds this image at the start of every job, so each second here is paid on every run.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /build
ENV UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never UV_PROJECT_ENVIRONMENT=/opt/skillverdict

# The hashes are those of the x86-64 and the Arm wheel.
RUN echo "uv==0.14.0 \
      --hash=sha256:db600d1278ae358b79cad74f956e1e147a9d234303dbf67c2749bb9f0446bb66 \
      --hash=sha256:48006965143d897c13ea391911db5611305bddbfb87cd3703ee5ffe72515a471" > uv.txt \
 && python3 -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
      --no-cache-dir --only-binary :all: --requirement uv.txt

# The package is copied into place, because building it would run a backend that is not locked.
# Its command starts Python with -I: nothing is imported from the pull request's files.
COPY . .
RUN uv sync --quiet --frozen --no-dev --no-install-project --no-build \
 && site=$(echo /opt/skillverdict/lib/python3*/site-packages) \
 && cp -r src/skillverdict "$site" \
 && mkdir "$site/skillverdict.dist-info" \
 && cp LICENSE "$site/skillverdict.dist-info" \
 && printf 'Metadata-Version: 2.1\nName: skillverdict\nVersion: %s\n' "$(uv version --short --frozen)" \
      > "$site/skillverdict.dist-info/METADATA" \
 && printf '#!/opt/skillverdict/bin/python -I\nfrom skillverdict.__main__ import run\nrun()\n' \
      > skillverdict \
 && chmod +x skillverdict \
 && find "$site/botocore/data" -mindepth 1 -maxdepth 1 -type d \
      ! -name bedrock-runtime ! -name bedrock-agentcore ! -name bedrock-agentcore-control \
      ! -name logs ! -name sts ! -name sso ! -name sso-oidc ! -name signin -exec rm -r {} + \
 && rm -r "$site/boto3/data" "$site/pydantic/v1" \
 && rm -rf "$site/dulwich/porcelain" "$site/dulwich/cli.py" "$site"/dulwich/*.so \
 && python3 -m compileall -q -j 0 --invalidation-mode unchecked-hash "$site"

FROM ${BASE_IMAGE}
COPY --from=build /opt/skillverdict /opt/skillverdict
COPY --from=build /build/skillverdict /usr/local/bin/skillverdict
# No shell in between: dash drops variables such as INPUT_GITHUB-TOKEN.
ENTRYPOINT ["/usr/local/bin/skillverdict", "action"]
